"""The MPPI contact planner and force regulation."""
