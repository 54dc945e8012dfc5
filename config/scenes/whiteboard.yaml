# An upright, framed board with a tray and glare. 70% of it returns no depth.
format: 1
table: {whiteboard: true, height: [-0.04, 0.04], color: [0.93, 0.93, 0.92], texture: plain}
camera: {position: [0.7, 0.55, 0.8], spread: 0.08}
specks: {x: [0.37, 0.67], y: [-0.2, 0.2]}
