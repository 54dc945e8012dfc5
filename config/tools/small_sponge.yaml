# The paper's first held-out tool, with 46% of the sponge's face.
format: 1
kind: wiper
head: {length: 0.12, width: 0.04, height: 0.03}
grasp_offset: [0.0, 0.0, 0.028]
mass: 0.015
center_of_mass: [0.0, 0.0, 0.015]
color: [0.2, 0.7, 0.4]
