# The top of a lying drum, whose axis points any way.
format: 1
table: {radius: [0.3, 0.6]}
camera: {position: [1.0, 0.0, 0.85], spread: 0.1}
specks: {x: [0.37, 0.67], y: [-0.16, 0.16]}
