# Three objects, of which at least two have a level top when they stand.
format: 1
instruction: build a tower
camera: {count: 4, position: [1.02, 0.5, 0.6], spread: 0.06, orbit: 0.15}
specks: {count: [0, 0]}
colors: [red, green, blue]
pieces: {count: 3, tower: true, may_stand: true, length: 0.12, x: [0.38, 0.62], y: [-0.26, 0.26]}
