# Pen strokes, and the six arrangements of dots in the paper's Figure 15.
format: 1
specks:
  patterns: [circle, triangle, star, quatrefoil, infinity, hourglass, strokes]
  square: [0.17, 0.17]
