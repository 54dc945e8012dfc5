# A flat pad on a handle.
format: 1
kind: paintbrush
head: {length: 0.025, width: 0.02, height: 0.03}
handle: {length: 0.018, width: 0.018, height: 0.08}
grasp_offset: [0.0, 0.0, 0.09]
mass: 0.04
center_of_mass: [0.0, 0.0, 0.045]
color: [0.85, 0.2, 0.15]
