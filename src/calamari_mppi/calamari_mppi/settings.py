"""The planner's settings."""

from typing import Literal

from calamari_core.cell import Impedance, Workspace
from calamari_core.settings import Settings, setting


class MppiSettings(Settings):
    samples: int = setting(1000, "", "Rollouts a step.", ge=64, le=16384, multiple_of=2)
    horizon: int = setting(1, "", "Actions a rollout.", ge=1, le=32)
    temperature: float = setting(0.0005, "m", "Cost that divides a weight by e.", ge=1e-6, le=1)
    iou_weight: float = setting(0.1, "m", "Cost of no overlap with the goal.", ge=0, le=10)
    contact_weight: float = setting(2.0, "", "Cost a metre above the surface.", ge=0, le=1000)
    penetration_weight: float = setting(10.0, "", "Cost a metre below it.", ge=0, le=1000)
    device: Literal["cpu", "cuda"] = setting("cpu", "", "Where to plan: cpu or cuda.")


class SlideSettings(Settings):
    speed: float = setting(0.1, "m/s", "Wiping speed.", gt=0, le=0.25)
    turn_rate: float = setting(0.5, "rad/s", "Fastest turn in contact.", gt=0, le=1.5)
    force_gain: float = setting(6.0, "1/s", "Gain of the force loop.", gt=0, le=20)
    tolerance: float = setting(0.005, "m", "A goal this near is reached.", ge=0.002, le=0.03)
    yaw_tolerance: float = setting(0.15, "rad", "A smaller turn is not worth it.", ge=0.02, le=1)


class PlannerSettings(Settings):
    mppi: MppiSettings = MppiSettings()
    slide: SlideSettings = SlideSettings()
    workspace: Workspace = Workspace()
    impedance: Impedance = Impedance()


class PlannerNodeSettings(PlannerSettings):
    tool: str = setting(..., "", "Path of the tool file.")
