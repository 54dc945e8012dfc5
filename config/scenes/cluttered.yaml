# Separate patches of dirt among mugs and boxes, which stand as near as 3 cm to it.
format: 1
camera: {position: [0.7, 0.0, 1.05], spread: 0.08}
specks: {count: [25, 25], square: [0.06, 0.09], patches: [2, 3], x: [0.36, 0.68]}
obstacles: {count: [4, 6]}
