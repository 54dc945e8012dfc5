# One convex outline, in any ink that shows on the table.
format: 1
outline: {size: [0.08, 0.2]}
