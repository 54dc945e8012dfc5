"""Draws one stroke between two contact goals of its own. Start `./calamari up wipe` first.

./calamari exec python examples/own_goal.py TABLE_HEIGHT
"""

import sys

from calamari_core.contact import ContactPatch
from calamari_core.poses import planar_pose
from calamari_tasks.ros.commander import Commander

height = float(sys.argv[1])  # m in the base frame. The tool finds the rest by touch.
start, end = (ContactPatch(planar_pose(0.45, y, height), 0.15, 0.07) for y in (-0.05, 0.05))

with Commander() as robot:
    robot.reach(start, force=5, stay_in_contact=True)
    robot.result()
    robot.reach(end, force=5)
    print(f"Stopped at {robot.result().touched[-1].pose.position.y:.3f} m.")
