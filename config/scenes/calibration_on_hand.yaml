# The calibration board lies on the table, beneath a camera on the hand.
format: 1
board: true
camera: {width: 1280, height: 720, on_hand: true}
specks: {count: [0, 0]}
