"""The bridge's settings."""

from calamari_core.cell import Impedance, Workspace
from calamari_core.settings import Settings, setting


class Limits(Settings):
    speed: float = setting(0.12, "m/s", "Fastest streamed motion.", gt=0, le=0.25)
    travel_speed: float = setting(
        0.05, "m/s", "Speed of paths; it sets impact force.", gt=0, le=0.25
    )
    turn_rate: float = setting(0.5, "rad/s", "Fastest rotation.", gt=0, le=1.5)
    force: float = setting(15.0, "N", "Force that halts the arm, and caps the lead.", ge=5, le=30)
    travel_force: float = setting(10.0, "N", "Force that halts a path.", ge=3, le=30)
    torque: float = setting(3.0, "N m", "Caps the rotational lead.", ge=0.5, le=5)
    command_timeout: float = setting(0.08, "s", "Age of a stale command.", ge=0.05, le=0.5)


class BridgeSettings(Settings):
    limits: Limits = Limits()
    workspace: Workspace = Workspace()
    impedance: Impedance = Impedance()
    start_enabled: bool = setting(False, "", "Move without `/bridge/enable`. For simulation.")


class BridgeNodeSettings(BridgeSettings):
    lockstep: bool = setting(False, "", "Pause a simulated arm while the planner is late.")
    state_timeout: float = setting(0.1, "s", "Silence of the arm that is a fault.", ge=0.02, le=1)
