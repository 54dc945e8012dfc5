# The paper's first held-out broom: 24 cm wide, 4 cm thick, and 42 cm tall.
format: 1
kind: broom
head: {length: 0.24, width: 0.04, height: 0.08}
handle: {length: 0.022, width: 0.022, height: 0.34}
grasp_offset: [0.0, 0.0, 0.39]
mass: 0.25
center_of_mass: [0.0, 0.0, 0.1]
color: [0.8, 0.15, 0.12]
