# As `sponge`, but ten times as hard.
format: 1
kind: wiper
head: {length: 0.15, width: 0.07, height: 0.03}
grasp_offset: [0.0, 0.0, 0.028]
mass: 0.03
center_of_mass: [0.0, 0.0, 0.015]
pad_stiffness: 20000
