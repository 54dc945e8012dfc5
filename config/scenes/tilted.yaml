# A board that leans any way, by up to 45 degrees.
format: 1
table: {tilt: [0.26, 0.785]}
camera: {position: [1.15, 0.0, 0.8], spread: 0.1}
specks: {x: [0.37, 0.67], y: [-0.2, 0.2]}
