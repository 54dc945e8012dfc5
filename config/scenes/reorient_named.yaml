# Three objects. Only the one of the named colour should move.
format: 1
instruction: stand the {color} one up
camera: {count: 4, position: [1.02, 0.5, 0.6], spread: 0.06, orbit: 0.15}
specks: {count: [0, 0]}
pieces: {count: 3, length: 0.14, x: [0.38, 0.62], y: [-0.26, 0.26]}
