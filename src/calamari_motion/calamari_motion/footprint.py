"""How near the tool, the hand and the wrist come to obstacles, while the tool is on a surface."""

from typing import Any

import numpy as np

from calamari_core.hand import FINGER, PALM
from calamari_core.poses import Array, invert, transform
from calamari_core.tool import Tool
from calamari_motion.kinematics import finger_opening

MARGIN = 0.011  # m to keep from an obstacle
_HEADROOM = 0.015  # m by which a part must pass over one
_WRIST = np.array([[-0.045, -0.088, -0.16], [0.045, 0.088, -0.105]])  # m, in the TCP's frame
ARM_ABOVE_WRIST = 0.04  # m; what is higher than the wrist's underside by this can meet the arm.


def body_boxes(tool: Tool) -> Array:
    """(4, 5): for each part its middle and half size in x and y, and the highest top it clears.

    They are in the frame of the contact face.
    """
    fingers = FINGER * (1, 0, 1) + np.outer((-1, 1), (0, finger_opening(tool) / 2 + 0.02, 0))
    held = transform(invert(tool.tool_from_tcp), np.vstack(tool.parts))
    boxes = []
    for points in (held, *(_corners(box) for box in (fingers, PALM, _WRIST))):
        low, high = np.sort(transform(tool.face_from_tcp, points), axis=0)[[0, -1]]
        boxes.append([*(low + high)[:2] / 2, *(high - low)[:2] / 2, low[2] - _HEADROOM])
    return np.array(boxes)


def gaps(x: Any, y: Any, cos: Any, sin: Any, tops: Any, box: Any) -> Any:
    """The distance (..., N) from one of `body_boxes` to each top (N, 3); negative inside it.

    The face's place is (..., 1). Arrays and tensors both serve, so planner and executive agree.
    """
    dx, dy = tops[:, 0] - x, tops[:, 1] - y
    along = abs(cos * dx + sin * dy - box[0]) - box[2]
    across = abs(cos * dy - sin * dx - box[1]) - box[3]
    outside = (along.clip(min=0) ** 2 + across.clip(min=0) ** 2) ** 0.5
    return outside + (along.clip(min=across)).clip(max=0) + 1.0 * (tops[:, 2] < box[4])


def least_gaps(places: Array, tops: Array, boxes: Array) -> Array:
    """(M, N): from any part, at each place (M, 4) of the face, to each top (N, 3)."""
    x, y, yaw = places[:, :1], places[:, 1:2], places[:, 3:]
    return np.asarray(
        np.min([gaps(x, y, np.cos(yaw), np.sin(yaw), tops, b) for b in boxes], axis=0)
    )


def _corners(box: Array) -> Array:
    return np.stack(np.meshgrid(*box.T), axis=-1).reshape(-1, 3)
