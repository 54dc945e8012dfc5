"""The settings of the two executive nodes."""

from calamari_core.cell import Workspace
from calamari_core.hand import MAX_GRIP, MIN_GRIP
from calamari_core.settings import Settings, setting


class Caution(Settings):
    gated: bool = setting(False, "", "Refuse a goal unless `/self_test` passes.")
    dry_run: bool = setting(False, "", "Plan and draw, but never command the arm.")


class ExecutiveSettings(Caution):
    tasks: tuple[str, ...] = setting(
        ..., "", "Paths of task files; the first with a skill serves it."
    )
    tool: str = setting(..., "", "Path of the tool file.")
    workspace: Workspace = Workspace()


class RecorderSettings(Settings):
    folder: str = setting(..., "", "Gets a new file for each goal.")
    weights: str = setting(..., "", "Path of the weights in use, whose hash is recorded.")
    tool: str = setting("", "", "Path of the tool file; empty for a bare hand.")
    task: str = setting("", "", "The name under which `train` would learn the recordings.")
    seed: int | None = setting(None, "", "Of the scene, if it is simulated.")
    frame_rate: float = setting(2.0, "Hz", "Most camera frames.", ge=0.2, le=30)
    workspace: Workspace = Workspace()


class Handling(Settings):
    grip_force: float = setting(40.0, "N", "Of the fingers on an object.", ge=MIN_GRIP, le=MAX_GRIP)
    max_mass: float = setting(0.45, "kg", "A heavier object is put back.", ge=0.05, le=0.7)
    tries: int = setting(6, "", "Most picks to stand one object up, or to stack it.", ge=1, le=20)


class ReorienterSettings(Handling, Caution):
    workspace: Workspace = Workspace()
