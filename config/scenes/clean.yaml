format: 1
specks:
  count: [0, 0]
