# The paper's wipe, seen only by a camera on the hand.
format: 1
camera: {on_hand: true}
