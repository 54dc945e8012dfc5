"""Scene files: the ranges from which a seed draws one scene."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from calamari_core.settings import (
    Color,
    Metres,
    Position,
    Range,
    Settings,
    Share,
    load_yaml,
    setting,
)
from calamari_sim.colors import PALETTE, ColorName
from calamari_sim.patterns import Pattern

Texture = Literal["plain", "wood", "mottled", "cloth"]


class TableRanges(Settings):
    height: Range[Annotated[float, Field(ge=-0.1, le=0.25)]] = setting(
        (-0.05, 0.08), "m", "Height of the table top in the base frame."
    )
    color: Color | None = setting(None, "", "RGB from 0 to 1; by default, any.")
    texture: Texture | None = setting(None, "", "plain, wood, mottled or cloth; by default, any.")
    tilt: Range[Annotated[float, Field(ge=0, le=0.8)]] = setting(
        (0, 0), "rad", "How far it leans, any way."
    )
    radius: Range[Annotated[float, Field(ge=0.25, le=2)]] | None = setting(
        None, "m", "Makes it the top of a lying drum."
    )
    whiteboard: bool = setting(False, "", "Makes it upright and glossy, with a frame and a tray.")

    @property
    def is_level(self) -> bool:
        return not (self.tilt[1] or self.radius or self.whiteboard)


class CameraRanges(Settings):
    count: int = setting(1, "", "Spaced evenly around the table; tools use the first.", ge=1, le=4)
    position: Position = setting(
        (1.35, 0.0, 0.83), "m", "Base x and y, and height; as if the table were level."
    )
    spread: float = setting(0.2, "m", "How far it strays each way, on each axis.", ge=0, le=0.5)
    orbit: float = setting(0.0, "rad", "How far it circles the table, each way.", ge=0, le=3.2)
    on_hand: bool = setting(False, "", "Mounts the first on the hand, in place of `position`.")
    field_of_view: float = setting(0.742, "rad", "Vertical; a D435's.", ge=0.3, le=1.6)
    width: int = setting(640, "pixels", "Image width.", ge=160, le=1920)
    height: int = setting(480, "pixels", "Image height.", ge=120, le=1080)


class SpeckRanges(Settings):
    count: Range[Annotated[int, Field(ge=0, le=500)]] = setting(
        (100, 100), "", "How many; drawn evenly in its square root."
    )
    size: Range[Annotated[float, Field(ge=0.002, le=0.03)]] = setting(
        (0.006, 0.006), "m", "Width of a speck."
    )
    square: Range[Annotated[float, Field(ge=0.01, le=0.4)]] = setting(
        (0.15, 0.15), "m", "Side of the square that holds them, at any yaw."
    )
    x: Range[Metres] = setting((0.3, 0.7), "m", "Where that square may lie, along x.")
    y: Range[Metres] = setting((-0.3, 0.3), "m", "Where that square may lie, along y.")
    color: Color | None = setting(None, "", "RGB from 0 to 1; by default, any that shows.")
    patterns: tuple[Pattern, ...] = setting(
        ("square",), "", f"One is drawn from: {', '.join(get_args(Pattern))}.", min_length=1
    )
    passes: Range[Annotated[int, Field(ge=1)]] = setting((1, 1), "", "Passes that a speck needs.")
    patches: Range[Annotated[int, Field(ge=1, le=4)]] = setting((1, 1), "", "Squares, well apart.")
    two_colors: bool = setting(False, "", "Two squares, in the named colour and in another.")
    gap: Range[Annotated[float, Field(ge=0, le=0.3)]] = setting(
        (0.075, 0.12), "m", "Between those two squares."
    )


class ButtonRanges(Settings):
    count: Range[Annotated[int, Field(ge=0, le=8)]] = setting((0, 0), "", "How many buttons.")
    distractors: Range[Annotated[int, Field(ge=0, le=4)]] = setting(
        (1, 3), "", "Cubes and balls in the buttons' colours, the named one first."
    )
    raised_share: Share = setting(0.35, "", "Chance that a button stands on a box.")
    target_present: bool = setting(True, "", "Whether a button has the named colour.")


class DebrisRanges(Settings):
    count: Range[Annotated[int, Field(ge=0, le=100)]] = setting(
        (0, 0), "", "How many loose cubes. Any at all bring a dustpan."
    )
    size: Range[Annotated[float, Field(ge=0.002, le=0.015)]] = setting(
        (0.01, 0.01), "m", "Side of a cube; each is drawn anew."
    )
    square: Range[Annotated[float, Field(ge=0.02, le=0.3)]] = setting(
        (0.08, 0.14), "m", "Side of the square that holds them."
    )
    gap: Range[Annotated[float, Field(ge=0.01, le=0.3)]] = setting(
        (0.04, 0.12), "m", "From the pan's lip to that square."
    )
    offset: Range[Annotated[float, Field(ge=-0.3, le=0.3)]] = setting(
        (-0.06, 0.06), "m", "Of that square, along the lip."
    )


PanSide = Annotated[float, Field(ge=0.02, le=0.5)]


class PanRanges(Settings):
    sizes: tuple[tuple[PanSide, PanSide, PanSide], ...] = setting(
        ((0.25, 0.25, 0.07), (0.27, 0.2, 0.17), (0.37, 0.2, 0.03)),
        "m",
        "Opening, depth and height. The first that the broom fits is used.",
        min_length=1,
    )
    slides: bool = setting(False, "", "Whether only friction holds it.")
    any_color: bool = setting(False, "", "If not, it has the broom's colour.")
    broom_turn: float = setting(
        0.7854, "rad", "Most that the broom starts off the lip.", ge=0, le=2
    )


class PieceRanges(Settings):
    count: int = setting(0, "", "How many loose objects, for a bare hand to move.", ge=0, le=5)
    meshes: str | None = setting(None, "", "A folder of meshes, or `household`; else procedural.")
    width: Range[Annotated[float, Field(ge=0.01, le=0.35)]] | None = setting(
        (0.03, 0.07), "m", "Scales an object's second-longest side to this; null keeps its size."
    )
    length: float = setting(0.18, "m", "That scaling stops at this longest side.", ge=0.03, le=0.35)
    density: Range[Annotated[float, Field(ge=20, le=20000)]] = setting(
        (400, 1000), "kg/m^3", "Of an object."
    )
    x: Range[Metres] = setting((0.42, 0.6), "m", "Where an object's middle may lie, along x.")
    y: Range[Metres] = setting((-0.2, 0.2), "m", "Where an object's middle may lie, along y.")
    graspable: bool = setting(True, "", "Need a width under 70 mm, and a 5-degree best pose.")
    may_stand: bool = setting(False, "", "Keep a drop that lands at the object's full height.")
    tower: bool = setting(False, "", "Score a tower of all. All but one then have a level top.")
    clear: bool = setting(False, "", "Whether depth sees through the objects, as through glass.")


class ObstacleRanges(Settings):
    count: Range[Annotated[int, Field(ge=0, le=12)]] = setting((0, 0), "", "Loose mugs and boxes.")
    height: Range[Annotated[float, Field(ge=0.05, le=0.3)]] = setting((0.06, 0.14), "m", "Of each.")
    gap: Range[Annotated[float, Field(ge=0, le=0.5)]] = setting(
        (0.03, 0.1), "m", "From each to the nearest speck."
    )


class OutlineRanges(Settings):
    size: Range[Annotated[float, Field(ge=0.04, le=0.3)]] | None = setting(
        None, "m", "Across a convex outline to paint, which then replaces the specks."
    )
    x: Range[Metres] = setting((0.42, 0.6), "m", "Where its middle may lie, along x.")
    y: Range[Metres] = setting((-0.2, 0.2), "m", "Where its middle may lie, along y.")


class Faults(Settings):
    grasp_tilt: float = setting(0.0, "rad", "Of the tool in the hand, any way.", ge=0, le=0.2)
    wrench_bias: float = setting(
        0.0, "N", "Along z, up or down, in place of the usual.", ge=0, le=4
    )
    height_error: float = setting(
        0.0, "m", "Of the camera's calibration, up or down.", ge=0, le=0.05
    )


class SceneFile(Settings):
    format: Literal[1] = setting(1, "", "Version of this file format.")
    table: TableRanges = TableRanges()
    camera: CameraRanges = CameraRanges()
    specks: SpeckRanges = SpeckRanges()
    buttons: ButtonRanges = ButtonRanges()
    debris: DebrisRanges = DebrisRanges()
    pan: PanRanges = PanRanges()
    pieces: PieceRanges = PieceRanges()
    obstacles: ObstacleRanges = ObstacleRanges()
    outline: OutlineRanges = OutlineRanges()
    faults: Faults = Faults()
    colors: tuple[ColorName, ...] = setting(
        tuple(PALETTE), "", "Of buttons, loose objects and two-colour specks.", min_length=2
    )
    board: bool = setting(False, "", "Adds the calibration board, where the camera sees it.")
    instruction: str | None = setting(None, "", "In place of the task's. May hold `{color}`.")
    objects: Range[Annotated[int, Field(ge=0, le=20)]] = setting(
        (0, 0), "", "How many low objects stand on the table, away from the specks."
    )

    @model_validator(mode="after")
    def _nothing_would_slide_off(self) -> Self:
        loose = (self.buttons.count, self.debris.count, self.obstacles.count, self.objects)
        if not self.table.is_level and (self.pieces.count or any(most for _, most in loose)):
            raise ValueError("a table that is not level can hold only specks")
        return self

    @property
    def cell(self) -> dict[str, Any]:
        """The bridge's parameters, as someone would set them up for this kind of table."""
        cell: dict[str, Any] = {"impedance.caps": [3000.0, 300.0]}  # A simulated arm takes any.
        if not self.table.is_level:
            cell |= {"workspace.tilt": 1.15, "limits.torque": 5.0}
            cell |= {"workspace.surface_x": [0.22, 0.85], "workspace.surface_z": [-0.2, 0.8]}
        if self.table.whiteboard:
            cell |= {"workspace.tilt": 1.95, "workspace.surface_x": [0.55, 0.8]}
            cell |= {"workspace.surface_z": [0.1, 0.75]}
        return cell


def load_scene_file(path: Path) -> SceneFile:
    scene = load_yaml(SceneFile, path, "scene file")
    if scene.pieces.meshes and (beside := path.parent / scene.pieces.meshes).is_dir():
        pieces = scene.pieces.model_copy(update={"meshes": str(beside)})
        return scene.model_copy(update={"pieces": pieces})
    return scene
