# Each speck needs one, two or three passes.
format: 1
specks:
  passes: [1, 3]
