# The reorientation paper's own size: DGCNN's defaults.
format: 1
points: 2048
neighbours: 20
widths: [64, 64, 128, 256]
embedding: 1024
