# The paper's second held-out broom: 34 cm wide, and held by a handle at one end.
format: 1
kind: broom
head: {length: 0.34, width: 0.05, height: 0.06}
handle: {length: 0.1, width: 0.025, height: 0.02}
handle_offset: [0.12, 0.0]
grasp_offset: [0.15, 0.0, 0.07]
mass: 0.2
center_of_mass: [0.015, 0.0, 0.035]
color: [0.15, 0.6, 0.25]
