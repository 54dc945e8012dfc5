"""The planner's settings."""

from typing import Literal

from calamari_core.cell import Impedance, Workspace
from calamari_core.settings import Settings, setting


class CostWeights(Settings):
    distance: float = setting(1.0, "", "Of the way that is left to the goals.", gt=0, le=10)
    iou: float = setting(0.1, "m", "Of no overlap with the goal.", ge=0, le=10)
    lost_contact: float = setting(2.0, "", "Of a metre above the surface.", ge=0, le=1000)
    penetration: float = setting(10.0, "", "Of a metre below it.", ge=0, le=1000)
    jerk: float = setting(0.1, "m", "Of gaining full speed in one step.", ge=0, le=10)
    joint_limits: float = setting(1.0, "m/rad", "Of passing a joint's limit.", ge=0, le=100)
    singularity: float = setting(0.2, "m", "Of a unit of lacking leverage.", ge=0, le=100)
    obstacles: float = setting(10.0, "", "Of a metre within an obstacle's margin.", ge=0, le=1000)


class MppiSettings(Settings):
    samples: int = setting(512, "", "Rollouts a step.", ge=64, le=16384, multiple_of=2)
    horizon: int = setting(12, "", "Actions a rollout; each lasts 50 ms or more.", ge=1, le=32)
    temperature: float = setting(0.0003, "m", "Cost that divides a weight by e.", ge=1e-6, le=1)
    weights: CostWeights = CostWeights()
    extra_costs: tuple[str, ...] | None = setting(None, "", "Yours, as `package.module:function`.")
    contact_model: str | None = setting(None, "", "Named likewise; by default, the tool's.")
    device: Literal["cpu", "cuda"] = setting("cpu", "", "Where to plan: cpu or cuda.")


class SlideSettings(Settings):
    speed: float = setting(0.1, "m/s", "Wiping speed.", gt=0, le=0.25)
    turn_rate: float = setting(0.5, "rad/s", "Fastest turn in contact.", gt=0, le=1.5)
    impact_force: float | None = setting(
        None, "N", "Slows it, as it does the bridge.", ge=5, le=300
    )
    force_gain: float = setting(14.0, "1/s", "Gain of the force loop.", gt=0, le=20)
    tolerance: float = setting(0.005, "m", "A goal this near is reached.", ge=0.002, le=0.03)
    yaw_tolerance: float = setting(0.15, "rad", "A smaller turn is not worth it.", ge=0.02, le=1)


class PlannerSettings(Settings):
    mppi: MppiSettings = MppiSettings()
    slide: SlideSettings = SlideSettings()
    workspace: Workspace = Workspace()
    impedance: Impedance = Impedance()


class PlannerNodeSettings(PlannerSettings):
    tool: str = setting(..., "", "Path of the tool file.")
