# The paper's second held-out tool, gripped at the end of a long handle.
format: 1
kind: wiper
head: {length: 0.15, width: 0.07, height: 0.06}
handle: {length: 0.025, width: 0.025, height: 0.18}
grasp_offset: [0.0, 0.0, 0.22]
mass: 0.2
center_of_mass: [0.0, 0.0, 0.06]
color: [0.2, 0.35, 0.8]
