# One small patch of dirt, so that `bench faults` gets through many goals.
format: 1
specks: {count: [25, 25], square: [0.09, 0.09], x: [0.42, 0.58], y: [-0.12, 0.12]}
