"""The Franka Hand. In its TCP's frame, z points out between the fingers, which close along y."""

from typing import NamedTuple

import numpy as np

from calamari_core.poses import planar_pose

TCP_OFFSET = 0.1034  # m from the flange
FLANGE_FROM_TCP = planar_pose(0, 0, TCP_OFFSET, -np.pi / 4)
FINGER_SPEED = 0.05  # m/s at which the opening changes
MAX_OPENING = 0.08  # m between the fingers
MIN_GRIP, MAX_GRIP = 20.0, 70.0  # N
# What turning an object over needs of `workspace.tilt` (rad) and of `limits.torque` (N m).
HAND_TILT, HAND_TORQUE = 1.5, 5.0
SLIP = 0.003  # m by which the opening may differ from the width of the tool that it holds
MIN_WIDTH = 0.003  # m; fingers that close further hold nothing.
PAD_SIZE = 0.017  # m; each pad is a square about the TCP.
# Boxes (2, 3), lower corner first.
PALM = np.array([[-0.032, -0.104, -0.13], [0.032, 0.104, -0.037]])
FINGER = np.array([[-0.0105, 0, -0.037], [0.0105, 0.014, 0.0095]])  # y is from its pad's face.


class HandCommand(NamedTuple):
    opening: float  # m to move to
    force: float = 0.0  # N. If set, the fingers close instead, and squeeze whatever they meet.
