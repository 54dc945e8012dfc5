# As `simulated`, with a small surface, so that `bench faults` gets through many goals.
format: 1
arm: {driver: simulator}
cameras: [{driver: simulator}]
workspace: {surface_x: [0.41, 0.57], surface_y: [-0.1, 0.1]}
