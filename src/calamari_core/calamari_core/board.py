"""The ChArUco board that calibrates a camera. Its frame: x right and y down from its top left."""

import cv2

from calamari_core.poses import Array

SQUARES, SQUARE = (7, 5), 0.035  # Across and down, and their side in m; it fits A4 and Letter.
_MARKER_SHARE = 0.75


def charuco_board(square: float = SQUARE) -> cv2.aruco.CharucoBoard:
    markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    return cv2.aruco.CharucoBoard(SQUARES, square, _MARKER_SHARE * square, markers)


def board_image(pixels: int, margin: int) -> Array:
    """Grey, with squares of so many pixels."""
    size = [count * pixels + 2 * margin for count in SQUARES]
    return charuco_board().generateImage(size, marginSize=margin)
