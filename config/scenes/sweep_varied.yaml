# For demonstrations: debris of all sizes, pans of all colours, and cameras all around.
format: 1
camera: {position: [1.25, 0.0, 0.83], spread: 0.25, orbit: 0.8}
specks: {count: [0, 0]}
debris:
  count: [1, 10]
  size: [0.002, 0.012]
  square: [0.07, 0.16]
  offset: [-0.08, 0.08]
pan: {any_color: true}
