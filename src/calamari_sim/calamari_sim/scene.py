"""One scene, drawn from a scene file by a seed. Positions are in the robot's base frame."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, get_args

import numpy as np
from numpy.random import Generator

from calamari_core.camera import Camera
from calamari_core.poses import Array, looking_along, make_pose, planar_pose, rotation_matrix
from calamari_core.task import instruction_words
from calamari_core.tool import Tool
from calamari_sim.canvas import Canvas, draw_canvas
from calamari_sim.clutter import Obstacle, draw_obstacles
from calamari_sim.colors import PALETTE, ColorName, any_color, shade_of, shows_on
from calamari_sim.debris import Sweepings, draw_sweepings
from calamari_sim.objects import Button, Prop, draw_buttons, draw_clutter
from calamari_sim.scene_file import CameraRanges, SceneFile, Texture
from calamari_sim.specks import Specks, draw_specks
from calamari_sim.table import MIDDLE, Table, draw_table
from calamari_sim.textures import table_texture

if TYPE_CHECKING:
    from calamari_sim.pieces import Piece

_SMALLEST_TABLE = np.array([[0.17, -0.48], [0.87, 0.48]])
_ON_HAND, _UPRIGHT = (
    np.array([0.075, 0, -0.08]),
    planar_pose(0, 0, 0, np.pi / 2),
)  # In the TCP frame


@dataclass(frozen=True, eq=False)
class Scene:
    seed: int
    table: Table
    table_height: float  # In the layout, as are all positions but the cameras'.
    table_bounds: Array  # (2, 2) lower and upper corner
    table_texture: Array  # RGB image
    floor_color: Array
    light_direction: Array
    light_color: Array
    ambient: float
    cameras: list[Camera]
    specks: Specks
    buttons: list[Button]
    props: list[Prop]
    sweepings: Sweepings | None
    pieces: "list[Piece]"
    obstacles: list[Obstacle]
    grasp_tilt: Array  # (3,) rotation vector of the tool in the hand
    wrench_bias: float  # N along z; zero for the usual one.
    height_error: float  # m by which the cameras are believed too high.
    tower: bool  # Whether the pieces are to be stacked.
    board: bool
    canvas: Canvas | None

    @property
    def camera(self) -> Camera:
        return self.cameras[0]

    @property
    def calibrated_cameras(self) -> list[Camera]:
        """As the stack is told of them."""
        error = planar_pose(0, 0, self.height_error)
        return [
            replace(each, base_from_camera=error @ each.base_from_camera) for each in self.cameras
        ]


def name_target(ranges: SceneFile, instruction: str, seed: int) -> tuple[str, ColorName]:
    """The instruction with any `{color}` filled in by the seed, and the colour that it names.

    The scene is built around that colour and scored on it. The stack gets only the instruction.
    """
    drawn = ranges.colors[np.random.default_rng([seed, 4]).integers(len(ranges.colors))]
    text = instruction.replace("{color}", drawn)
    named = (name for word in instruction_words(text) for name in PALETTE if name == word)
    return text, next(named, drawn)


def draw_scene(ranges: SceneFile, seed: int, tool: Tool | None, target: ColorName = "red") -> Scene:
    rng = np.random.default_rng(seed)
    height = rng.uniform(*ranges.table.height)
    table_color, inks = _draw_colors(ranges, tool, target, rng)
    texture = ranges.table.texture or rng.choice(get_args(Texture))
    sweepings, bounds = None, _SMALLEST_TABLE
    if tool and ranges.debris.count[1]:
        colors = (inks[0], inks.pop())
        sweepings = draw_sweepings(ranges.debris, ranges.pan, tool, colors, height, rng)
        far_corners = np.vstack([bounds, sweepings.pan.corners[:, :2]])
        bounds = np.array([far_corners.min(axis=0), far_corners.max(axis=0)])
    specks = draw_specks(ranges.specks, inks, rng)
    if canvas := draw_canvas(ranges.outline, np.random.default_rng([seed, 10])):
        specks = canvas.line(inks[0])
    busy = specks.positions
    if sweepings:
        busy = np.vstack([busy, sweepings.poses[:, :2], sweepings.pan.corners[:, :2]])
    buttons, props = draw_buttons(ranges, target, rng)
    clutter = draw_clutter(int(rng.integers(*ranges.objects, endpoint=True)), busy, rng)
    pieces = []
    if ranges.pieces.count:
        from calamari_sim.pieces import draw_pieces  # Its mesh libraries are slow to import.

        pieces = draw_pieces(ranges, target, height, np.random.default_rng([seed, 5]))
    margins = rng.uniform(0, 0.25, (2, 2)) * [[0, -1], [1, 1]]
    extras, faults = np.random.default_rng([seed, 6]), ranges.faults
    table, bounds = draw_table(ranges.table, height, extras), bounds + margins
    if not table.is_level:
        bounds = MIDDLE[:2] + np.outer((-0.5, 0.5), (table.surface.length, table.surface.width))
    askew, signs = extras.uniform(0, 2 * np.pi), extras.choice((-1, 1), 2)
    return Scene(
        seed=seed,
        table=table,
        table_height=height,
        table_bounds=bounds,
        table_texture=table_texture(texture, table_color, rng),
        floor_color=any_color(rng, saturation=0.3, darkest=0.1),
        light_direction=table.base_from_layout[:3, :3] @ np.append(rng.uniform(-0.8, 0.8, 2), -1),
        light_color=rng.uniform(0.3, 0.7) * rng.uniform(0.85, 1, 3),
        ambient=rng.uniform(0.25, 0.55),
        cameras=[_draw_camera(ranges.camera, n, table, rng) for n in range(ranges.camera.count)],
        specks=specks,
        buttons=buttons,
        props=props + clutter,
        sweepings=sweepings,
        pieces=pieces,
        obstacles=draw_obstacles(ranges.obstacles, specks.positions, extras),
        grasp_tilt=faults.grasp_tilt * np.array([np.cos(askew), np.sin(askew), 0]),
        wrench_bias=signs[0] * faults.wrench_bias,
        height_error=signs[1] * faults.height_error,
        tower=ranges.pieces.tower,
        board=ranges.board,
        canvas=canvas,
    )


def _draw_colors(
    ranges: SceneFile, tool: Tool | None, target: ColorName, rng: Generator
) -> tuple[Array, list[Array]]:
    """The table's colour, and inks that show on it unless the file fixes both; a pan's is last."""
    others = [name for name in ranges.colors if name != target]
    for _ in range(100):
        table = np.array(ranges.table.color or any_color(rng, saturation=0.8, darkest=0.15))
        inks = [np.array(ranges.specks.color or any_color(rng))]
        if ranges.specks.two_colors:
            inks = [shade_of(name, rng) for name in (target, others[rng.integers(len(others))])]
        if tool and ranges.debris.count[1]:
            inks.append(any_color(rng) if ranges.pan.any_color else np.array(tool.spec.color))
        if all(shows_on(ink, table) for ink in inks):
            break
    return table, inks


def _draw_camera(ranges: CameraRanges, index: int, table: Table, rng: Generator) -> Camera:
    offset = ranges.position - MIDDLE + rng.uniform(-ranges.spread, ranges.spread, 3)
    orbit = 2 * np.pi * index / ranges.count + rng.uniform(-ranges.orbit, ranges.orbit)
    offset = rotation_matrix((0, 0, orbit)) @ offset
    forward = rng.uniform(-0.02, 0.02, 3) - offset
    lean = table.base_from_layout[:3, :3]
    pose = looking_along(table.surface.center + lean @ offset, lean @ forward)
    pose = pose @ planar_pose(0, 0, 0, rng.uniform(-0.05, 0.05))
    focal = ranges.height / 2 / np.tan(ranges.field_of_view / 2)
    matrix = [[focal, 0, (ranges.width - 1) / 2], [0, focal, (ranges.height - 1) / 2], [0, 0, 1]]
    mount = None
    if ranges.on_hand and not index:  # Before the hand, with the picture's top away from it.
        lean = rotation_matrix(rng.uniform(-0.05, 0.05, 3))
        mount = make_pose(_ON_HAND + rng.uniform(-0.005, 0.005, 3), lean) @ _UPRIGHT
    return Camera(ranges.width, ranges.height, np.array(matrix), pose, tcp_from_camera=mount)
