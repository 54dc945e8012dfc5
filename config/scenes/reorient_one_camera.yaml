# The same objects as `reorient`, seen by one camera.
format: 1
instruction: stand it up
camera: {position: [1.1, 0.0, 0.65], spread: 0.1, orbit: 0.8}
specks: {count: [0, 0]}
pieces: {count: 1}
