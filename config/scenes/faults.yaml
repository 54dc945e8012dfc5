# One small patch of dirt, for the cell of the same name.
format: 1
camera: {position: [1.35, 0.0, 0.6], spread: 0.05}
specks: {count: [25, 25], square: [0.08, 0.08], x: [0.43, 0.55], y: [-0.07, 0.07]}
