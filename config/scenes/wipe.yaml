# The paper's wiping task. Every key that is left out has its default; see docs/files.md.
format: 1
specks:
  count: [100, 100]
  size: [0.006, 0.006]
  square: [0.15, 0.15]
