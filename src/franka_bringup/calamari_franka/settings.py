"""The settings of the bridge, and of the drivers' nodes."""

from calamari_core.cell import Impedance, Limits, Workspace
from calamari_core.settings import Settings, setting


class BridgeSettings(Settings):
    limits: Limits = Limits()
    workspace: Workspace = Workspace()
    impedance: Impedance = Impedance()
    start_enabled: bool = setting(False, "", "Move without `/bridge/enable`. For simulation.")
    grip_width: float | None = setting(
        None, "m", "Of the tool; any other opening is a fault.", gt=0
    )


class BridgeNodeSettings(BridgeSettings):
    lockstep: bool = setting(False, "", "Pause a simulated arm while the planner is late.")
    state_timeout: float = setting(0.1, "s", "Silence of the arm that is a fault.", ge=0.02, le=1)
    dry_run: bool = setting(False, "", "Refuse `/bridge/enable`.")
