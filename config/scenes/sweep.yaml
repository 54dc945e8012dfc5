# The paper's sweeping task: five 1 cm cubes, and a pan in the broom's colour.
format: 1
specks: {count: [0, 0]}
debris: {count: [5, 5], size: [0.01, 0.01]}
