# As `reorient`, but the object lies however it fell, which may be standing.
format: 1
instruction: stand it up
camera: {count: 4, position: [1.02, 0.5, 0.6], spread: 0.06, orbit: 0.15}
specks: {count: [0, 0]}
pieces: {count: 1, may_stand: true}
