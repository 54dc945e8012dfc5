# As `wipe`, but the tool sits askew, the wrench is biased, and the table looks 1 cm off.
format: 1
faults: {grasp_tilt: 0.035, wrench_bias: 2.0, height_error: 0.01}
