# The paper's training broom: a head 10 cm wide and 1 cm thick, 15 cm tall in all.
format: 1
kind: broom
head: {length: 0.1, width: 0.01, height: 0.05}
handle: {length: 0.02, width: 0.01, height: 0.1}
grasp_offset: [0.0, 0.0, 0.13]
mass: 0.05
center_of_mass: [0.0, 0.0, 0.05]
color: [0.15, 0.35, 0.85]
