"""Where a camera is, and where the surface was touched: the files that `calibrate` writes."""

import io
from pathlib import Path
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, model_validator
from ruamel.yaml import YAML

from calamari_core.cell import Workspace
from calamari_core.errors import bad_input
from calamari_core.names import BASE_FRAME, TCP_FRAME
from calamari_core.poses import Pose, is_rigid, pose_from_quaternion
from calamari_core.settings import Metres, Position, Settings, load_yaml, setting


class CameraFile(Settings):
    format: Literal[1] = setting(1, "", "Version of this file format.")
    on_hand: bool = setting(False, "", "Whether the pose is in the TCP's frame, not the base's.")
    position: Position = setting(..., "m", "Of the colour camera's optical frame.")
    quaternion: tuple[float, float, float, float] = setting(..., "", "Its x, y, z and w.")
    residual: float | None = setting(None, "pixels", "RMS of the fit; for the record.", ge=0)


class SurfaceFile(Settings):
    format: Literal[1] = setting(1, "", "Version of this file format.")
    corners: tuple[Position, Position, Position] = setting(..., "m", "Three corners, in turn.")

    @model_validator(mode="after")
    def _spans_a_rectangle(self) -> Self:
        Workspace(surface_corners=tuple(np.ravel(self.corners)))
        return self


class _Point(BaseModel):
    x: Metres
    y: Metres
    z: Metres


class _Quaternion(_Point):
    w: float


class _Transform(BaseModel):
    translation: _Point
    rotation: _Quaternion


class _Frames(BaseModel):
    calibration_type: Literal["eye_in_hand", "eye_on_base"]
    robot_base_frame: str
    robot_effector_frame: str
    tracking_base_frame: str


class _EasyHandeye(BaseModel):
    parameters: _Frames
    transform: _Transform


class Calibration(NamedTuple):
    parent: str
    child: str  # Any frame of the camera.
    parent_from_child: Pose


def load_calibration(path: Path, optical_frame: str) -> Calibration:
    """Reads our own file, or easy_handeye2's `.calib`."""
    if path.suffix.lower() == ".calib":
        theirs = load_yaml(_EasyHandeye, path, "easy_handeye2 file")
        frames, parts = theirs.parameters, dict(theirs.transform).values()
        on_hand = frames.calibration_type == "eye_in_hand"
        parent = frames.robot_effector_frame if on_hand else frames.robot_base_frame
        pose = pose_from_quaternion(*(list(dict(part).values()) for part in parts))
        calibration = Calibration(parent.lstrip("/"), frames.tracking_base_frame.lstrip("/"), pose)
    else:
        ours = load_yaml(CameraFile, path, "calibration file")
        pose = pose_from_quaternion(ours.position, ours.quaternion)
        calibration = Calibration(TCP_FRAME if ours.on_hand else BASE_FRAME, optical_frame, pose)
    if not is_rigid(calibration.parent_from_child):
        raise bad_input(f"The quaternion in {path} is not of length 1. Calibrate the camera again.")
    return calibration


def save_new(settings: Settings, path: Path) -> None:
    """Write a YAML file. An existing one is never replaced."""
    text, yaml = io.StringIO(), YAML(typ="safe", pure=True)
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump({"format": 1} | settings.model_dump(mode="json", exclude_unset=True), text)
    with path.open("x", encoding="utf-8") as file:
        file.write(text.getvalue())
