"""Where a camera is, from views of the ChArUco board at known poses of the hand."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from calamari_core.board import charuco_board
from calamari_core.camera import Frame
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Array, Pose, invert, make_pose, rotation_matrix, transform

MIN_VIEWS = 8
_MIN_CORNERS = 10
_MAX_RESIDUAL = 0.0015  # rad; 1.4 pixels of a D435 at 1280x720.
_MAX_DOUBT = 0.002  # m; the standard error of the camera's position


class BoardView(NamedTuple):
    base_from_tcp: Pose
    corners: Array  # (N, 3) on the board
    pixels: Array  # (N, 2)
    matrix: Array  # (3, 3) the camera's intrinsics


class HandEye(NamedTuple):
    parent_from_camera: Pose  # The parent is the TCP for a camera on the hand, else the base.
    residual: float  # pixels, RMS
    doubt: float  # m


def find_board(frames: Sequence[Frame], base_from_tcp: Pose, square: float) -> BoardView | None:
    """From frames of a still arm. None if too little of the board shows."""
    board = charuco_board(square)
    mean = np.mean([frame.color for frame in frames], axis=0).round().astype(np.uint8)
    pixels, ids, _, _ = cv2.aruco.CharucoDetector(board).detectBoard(mean)
    if ids is None or len(ids) < _MIN_CORNERS or board.checkCharucoCornersCollinear(ids):
        return None
    corners = np.asarray(board.getChessboardCorners(), float)[ids.ravel()]
    grey, criteria = cv2.cvtColor(mean, cv2.COLOR_RGB2GRAY), (cv2.TERM_CRITERIA_COUNT, 30, 0)
    pixels = cv2.cornerSubPix(grey, pixels, (3, 3), (-1, -1), criteria)
    return BoardView(base_from_tcp, corners, pixels[:, 0].astype(float), frames[0].camera.matrix)


def solve(views: Sequence[BoardView], on_hand: bool) -> HandEye:
    """Minimises the corners' reprojection error. Refuses a fit that cannot be trusted."""
    if len(views) < MIN_VIEWS:
        raise _poor(f"The board showed in only {len(views)} views, and {MIN_VIEWS} are needed")
    # With the board's holder as the fixed frame, both mountings are one problem.
    holder_from_parent = [v.base_from_tcp if on_hand else invert(v.base_from_tcp) for v in views]
    camera_from_board = [_board_pose(view) for view in views]
    rotation, position = cv2.calibrateHandEye(
        *_split(holder_from_parent), *_split(camera_from_board), method=cv2.CALIB_HAND_EYE_PARK
    )
    if not np.isfinite(rotation).all():
        raise _poor("The hand did not turn about two axes")
    if np.linalg.det(rotation) < 0:
        raise _poor("Only a mirrored camera fits the views, so `--on-hand` is missing or wrong")
    camera = make_pose(position.ravel(), rotation)
    board = holder_from_parent[0] @ camera @ camera_from_board[0]

    def errors(values: Array) -> Array:
        camera_from_parent, holder_from_board = invert(_pose(values[:6])), _pose(values[6:])
        each = []
        for view, moved in zip(views, holder_from_parent, strict=True):
            points = transform(camera_from_parent @ invert(moved) @ holder_from_board, view.corners)
            each.append((points / points[:, 2:] @ view.matrix.T)[:, :2] - view.pixels)
        return np.concatenate(each).ravel()

    fit = least_squares(errors, np.concatenate([_values(camera), _values(board)]), x_scale="jac")
    residual = float(np.sqrt(2 * np.mean(fit.fun**2)))
    if residual > (most := _MAX_RESIDUAL * views[0].matrix[0, 0]):
        raise _poor(f"The fit's residual is {residual:.2f} pixels, over the limit of {most:.2f}")
    spread = np.linalg.pinv(fit.jac.T @ fit.jac, rcond=1e-14).diagonal()[:3].sum()
    if (doubt := residual * float(np.sqrt(spread / 2))) > _MAX_DOUBT:
        raise _poor(f"The views fix the camera only to {1000 * doubt:.0f} mm")
    return HandEye(_pose(fit.x[:6]), residual, doubt)


def _poor(cause: str) -> CalamariError:
    return CalamariError(
        Code.POOR_CALIBRATION,
        f"{cause}. Check that the board is flat, fixed, near to the camera and facing it, "
        "and that `--square` is its printed size.",
    )


def _board_pose(view: BoardView) -> Pose:
    _, turn, position = cv2.solvePnP(
        view.corners, view.pixels, view.matrix, np.zeros(5), flags=cv2.SOLVEPNP_IPPE
    )
    return make_pose(position.ravel(), rotation_matrix(turn))


def _split(poses: Sequence[Pose]) -> tuple[list[Array], list[Array]]:
    return [pose[:3, :3] for pose in poses], [pose[:3, 3] for pose in poses]


def _pose(values: Array) -> Pose:
    return make_pose(values[:3], rotation_matrix(values[3:]))


def _values(pose: Pose) -> Array:
    return np.concatenate([pose[:3, 3], Rotation.from_matrix(pose[:3, :3]).as_rotvec()])
