"""The simulator node's settings."""

from calamari_core.cell import Impedance
from calamari_core.settings import Settings, setting
from calamari_sim.colors import ColorName


class SimulatorSettings(Settings):
    scene: str = setting(..., "", "Path of the scene file.")
    tool: str = setting("", "", "Path of the tool file; empty for a bare hand.")
    seed: int = setting(0, "", "Draws the scene and the noise.", ge=0)
    target: ColorName = setting("red", "", "The colour that the scene is scored on.")
    lockstep: bool = setting(True, "", "Wait for the bridge's target before each step.")
    real_time_factor: float = setting(1.0, "", "Most simulated seconds a second.", gt=0, le=100)
    camera_rate: float = setting(6.0, "Hz", "Frames a simulated second.", ge=1, le=30)
    impedance: Impedance = Impedance()
    start_active: bool = setting(True, "", "Whether the controller has the arm from the start.")
    payload: float | None = setting(
        None, "kg", "That the arm is told of; by default, the tool.", ge=0
    )
    reflex_force: float = setting(100.0, "N", "At which the arm stops itself.", gt=0)
    calibrated: bool = setting(True, "", "Publish where the cameras are.")
    faults: bool = setting(False, "", "Serve `/simulator/inject_fault`.")
