# A rubber tip on a rod, for pressing.
format: 1
kind: fingertip
head: {length: 0.016, width: 0.016, height: 0.015}
handle: {length: 0.016, width: 0.016, height: 0.1}
grasp_offset: [0.0, 0.0, 0.1]
mass: 0.04
center_of_mass: [0.0, 0.0, 0.055]
color: [0.15, 0.15, 0.15]
