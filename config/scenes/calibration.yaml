# The hand holds the calibration board before a fixed camera.
format: 1
board: true
camera: {width: 1280, height: 720}
specks: {count: [0, 0]}
