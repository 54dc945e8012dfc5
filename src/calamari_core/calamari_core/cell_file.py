"""Cell files: one arm, its cameras, and the limits that it works within."""

from dataclasses import dataclass
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, model_validator

from calamari_core.calibration_files import Calibration, SurfaceFile, load_calibration
from calamari_core.cell import Impedance, Limits, Workspace
from calamari_core.hand import FLANGE_FROM_TCP
from calamari_core.names import CAMERAS, CameraNames
from calamari_core.poses import Array, invert, transform
from calamari_core.settings import Position, Settings, load_yaml, setting
from calamari_core.task import MAX_FORCE
from calamari_core.tool import Tool

_REFLEX_ROOM = 10.0  # N over our limit: for the wrench's bias, and the pull of the lead.
_LEAST_IMPACT = 700.0  # N for each m/s of the hand, in simulation
_LIGHTEST_ARM = 3.0  # kg, as felt at the hand


Address = Annotated[IPv4Address, BeforeValidator(str)]  # Else a bare number would pass.


class ArmSetup(Settings):
    driver: Literal["franka_ros2", "franky", "simulator"] = setting(
        ..., "", "franka_ros2, franky or simulator."
    )
    address: Address | None = setting(None, "", "Of the robot's control box. Never assumed.")
    realtime: bool = setting(True, "", "For franky: insist on a real-time kernel.")
    reflex_force: float = setting(30.0, "N", "At which the arm stops itself.", ge=15, le=60)
    reflex_torque: float = setting(25.0, "N m", "Likewise, at any joint.", ge=5, le=50)
    extra_mass: float = setting(0.0, "kg", "On the hand besides the tool, as a camera.", ge=0, le=1)
    extra_center: Position = setting((0, 0, 0), "m", "Of that mass, in the flange's frame.")

    @model_validator(mode="after")
    def _has_an_address(self) -> Self:
        if (self.address is None) != (self.driver == "simulator"):
            raise ValueError("a real arm needs its `address`, and the simulator takes none")
        return self


class CameraSetup(Settings):
    driver: Literal["realsense2_camera", "pyrealsense2", "simulator"] = setting(
        ..., "", "realsense2_camera, pyrealsense2 or simulator."
    )
    serial: str = setting("", "", "In quotes. Needed with several cameras.", pattern=r"^\d*$")
    calibration: str | None = setting(None, "", "From `calibrate`, or easy_handeye2's `.calib`.")
    width: int = setting(1280, "pixels", "Of the colour image.", ge=320, le=1920)
    height: int = setting(720, "pixels", "Of the colour image.", ge=240, le=1080)
    rate: Literal[6, 15, 30] = setting(15, "Hz", "6, 15 or 30.")


class CellLimits(Limits):
    """A real arm starts slow."""

    speed: float = setting(0.05, "m/s", "Fastest streamed motion.", gt=0, le=0.25)
    travel_speed: float = setting(0.04, "m/s", "Speed of paths.", gt=0, le=0.25)
    impact_force: float = setting(
        40.0, "N", "No motion is so fast that a rigid hit would pass this.", ge=10, le=300
    )


class Network(Settings):
    robot: Address = setting(..., "", "This cell's real-time computer, on the link between them.")
    inference: Address = setting(..., "", "The computer with the cameras and the models.")


class CellFile(Settings):
    format: Literal[1] = setting(1, "", "Version of this file format.")
    arm: ArmSetup
    cameras: tuple[CameraSetup, ...] = setting(
        ..., "", "One to four; tools use the first.", min_length=1, max_length=len(CAMERAS)
    )
    surface: str | None = setting(None, "", "From `calibrate surface`: where it was touched.")
    glossy: bool = setting(False, "", "Work on that surface, since depth does not show it.")
    workspace: Workspace = Workspace()
    limits: CellLimits = CellLimits()
    impedance: Impedance = Impedance()
    network: Network | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        limits, gains, serials = self.limits, self.impedance, [c.serial for c in self.cameras]
        stiffest = max(gains.stiffness, gains.caps[0])
        rise = stiffest * limits.speed * limits.command_timeout
        if (hit := _LEAST_IMPACT * limits.speed) > limits.impact_force:
            raise ValueError(
                f"at a `limits.speed` of {limits.speed:g} m/s a rigid hit passes {hit:.0f} N, over "
                f"`limits.impact_force`; give at most {limits.impact_force / _LEAST_IMPACT:.3f} m/s"
            )
        if self.arm.reflex_force < limits.force + _REFLEX_ROOM:
            raise ValueError(
                f"set `arm.reflex_force` {_REFLEX_ROOM:g} N or more over `limits.force`"
            )
        if MAX_FORCE + rise > max(limits.force, MAX_FORCE + limits.force / 3):
            raise ValueError(
                f"at {stiffest:g} N/m, one late command adds {rise:.0f} N, which could pass "
                "`limits.force`; lower the stiffness, `limits.speed` or `limits.command_timeout`"
            )
        if gains.damping < (least := np.sqrt(stiffest * _LIGHTEST_ARM)):
            raise ValueError(
                f"the arm would overshoot; set `impedance.damping` to {least:.0f} or more"
            )
        if any((camera.driver == "simulator") != self.is_simulated for camera in self.cameras):
            raise ValueError("give the driver `simulator` to the arm and all cameras, or to none")
        if len(serials) > 1 and not self.is_simulated and len(set(serials) - {""}) < len(serials):
            raise ValueError("give each camera its own `serial`")
        if self.glossy and not self.surface:
            raise ValueError("`glossy` needs a `surface` file")
        return self

    @property
    def is_simulated(self) -> bool:
        return self.arm.driver == "simulator"


class Payload(NamedTuple):
    mass: float  # kg
    center: Array  # (3,) m, in the flange's frame
    inertia: Array  # (3, 3) kg m^2


@dataclass(frozen=True, eq=False)
class Cell:
    """The files that it names are read when they are needed, since `calibrate` has to make them."""

    path: Path
    spec: CellFile

    def file(self, name: str) -> Path:
        return self.path.parent / Path(name).expanduser()

    def calibration(self, index: int) -> Calibration | None:
        name, frame = (
            self.spec.cameras[index].calibration,
            CameraNames(CAMERAS[index]).optical_frame,
        )
        return load_calibration(self.file(name), frame) if name else None

    def touched_corners(self) -> Array | None:
        """(3, 3) in the base frame."""
        if self.spec.surface is None:
            return None
        return np.array(
            load_yaml(SurfaceFile, self.file(self.spec.surface), "surface file").corners
        )

    def workspace(self) -> Workspace:
        if not self.spec.glossy or (corners := self.touched_corners()) is None:
            return self.spec.workspace
        return self.spec.workspace.model_copy(
            update={"surface_corners": tuple(corners.ravel().tolist())}
        )

    def payload(self, tool: Tool | None) -> Payload:
        masses, centers = [self.spec.arm.extra_mass], [np.array(self.spec.arm.extra_center)]
        if tool:
            flange_from_tool = FLANGE_FROM_TCP @ invert(tool.tool_from_tcp)
            masses.append(tool.spec.mass)
            centers.append(transform(flange_from_tool, np.array(tool.spec.center_of_mass)))
        mass = sum(masses)
        center = np.average(centers, axis=0, weights=masses) if mass else np.zeros(3)
        return Payload(mass, center, np.eye(3) * mass * 0.03**2)  # Franka refuses a point mass.


def load_cell(path: Path) -> Cell:
    return Cell(path.absolute(), load_yaml(CellFile, path, "cell file"))
