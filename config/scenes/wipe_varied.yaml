# For demonstrations: a wider world than `wipe`, with many sparse tables and things to ignore.
format: 1
camera:
  position: [1.25, 0.0, 0.83]
  spread: 0.3
  orbit: 1.4
specks:
  count: [0, 120]
  size: [0.004, 0.011]
  square: [0.06, 0.2]
  patterns: [square, square, square, square, square, strokes]
objects: [0, 4]
