# The reorientation paper's network, small enough to train on a CPU. The shipped weights use it.
format: 1
points: 384
neighbours: 12
widths: [32, 64, 64]
embedding: 192
