# For demonstrations: three colours only, so that every other one is unseen.
format: 1
camera: {position: [1.25, 0.0, 0.83], spread: 0.3, orbit: 1.0}
specks: {count: [0, 0]}
buttons: {count: [3, 3]}
colors: [red, black, white]
