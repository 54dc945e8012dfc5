"""FR3 kinematics, silhouettes and travel paths."""
