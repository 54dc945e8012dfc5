# A hand brush whose bristles trail by up to 2 cm as it sweeps.
format: 1
kind: broom
head: {length: 0.1, width: 0.012, height: 0.075}
handle: {length: 0.02, width: 0.012, height: 0.075}
grasp_offset: [0.0, 0.0, 0.13]
mass: 0.06
center_of_mass: [0.0, 0.0, 0.07]
color: [0.15, 0.35, 0.85]
bristles: {length: 0.06, stiffness: 140}
contact_weights: soft_brush.safetensors
