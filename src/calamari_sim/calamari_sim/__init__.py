"""MuJoCo scenes, ground truth, a scripted demonstrator and the simulator node."""
