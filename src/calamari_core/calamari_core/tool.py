"""Tools: what the hand holds, read from YAML files.

The tool frame has its origin at the centre of the contact face, and z pointing away from the
surface. The fingers close along its y axis.
"""

import itertools
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

import cv2
import numpy as np
from pydantic import Field, model_validator
from scipy.spatial import ConvexHull

from calamari_core.contact import ContactPatch
from calamari_core.errors import bad_input
from calamari_core.hand import MAX_OPENING
from calamari_core.mesh_files import load_mesh
from calamari_core.poses import (
    Array,
    Pose,
    invert,
    make_pose,
    planar_pose,
    rotation_matrix,
    transform,
    wrap,
)
from calamari_core.settings import (
    Color,
    Metres,
    Position,
    Settings,
    load_yaml,
    setting,
)

MIN_SIZE, MAX_SIZE = 0.002, 0.6
FACE_DEPTH = 0.0015  # A head's lowest 1.5 mm are its contact face.
_MOST_VERTICES = 650
_PAD_GIVE = 0.0008  # m of gap that a pad still closes.
FINGERTIP_REACH = 0.012  # The fingertips end this far beyond the TCP.
Tilt = Annotated[float, Field(ge=-0.3, le=0.3)]


class Box(Settings):
    length: float = setting(..., "m", "Size along x.", ge=MIN_SIZE, le=MAX_SIZE)
    width: float = setting(..., "m", "Size along y.", ge=MIN_SIZE, le=MAX_SIZE)
    height: float = setting(..., "m", "Size along z.", ge=MIN_SIZE, le=MAX_SIZE)

    def vertices(self, bottom: float) -> Array:
        signs = np.array(list(itertools.product((-0.5, 0.5), (-0.5, 0.5), (0, 1))))
        return np.asarray(signs * (self.length, self.width, self.height) + (0, 0, bottom))


class Bristles(Settings):
    length: float = setting(..., "m", "The lowest part of the head, which bends.", ge=0.02, le=0.15)
    stiffness: float = setting(..., "N/m", "Of all the tips, pushed across.", ge=50, le=5000)


class ToolFile(Settings):
    format: Literal[1] = setting(1, "", "Version of this file format.")
    kind: str = setting(..., "", "What it is for; a task names the kind that it needs.")
    head: Box | None = None
    handle: Box | None = None
    handle_offset: tuple[Metres, Metres] = setting((0, 0), "m", "The handle's middle, in x and y.")
    mesh: str | None = setting(None, "", "In place of `head`: a mesh file, relative to this one.")
    mesh_scale: float = setting(1.0, "", "Metres per mesh unit; 0.001 for millimetres.", gt=0)
    grasp_offset: Position = setting(..., "m", "The hand's TCP, in the tool frame.")
    grasp_tilt: tuple[Tilt, Tilt] = setting((0, 0), "rad", "Of the hand, about the tool's x and y.")
    grip_width: float | None = setting(
        None, "m", "Between the fingers as they squeeze it; by default, its width.", gt=0, le=0.08
    )
    mass: float = setting(..., "kg", "Mass of the whole tool.", ge=0.001, le=2)
    center_of_mass: Position = setting(..., "m", "Centre of mass, in the tool frame.")
    pad_stiffness: float = setting(2000.0, "N/m", "Softness, for the simulator.", ge=500, le=20000)
    color: Color = setting((0.95, 0.8, 0.2), "", "RGB from 0 to 1, for the simulator.")
    bristles: Bristles | None = None
    contact_weights: str | None = setting(
        None, "", "For a tool that bends: a file from `train-contact`, relative to this one."
    )

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if (self.head is None) == (self.mesh is None):
            raise ValueError("give either `head` (length, width, height) or `mesh`")
        if self.bristles and not (self.head and self.bristles.length < self.head.height):
            raise ValueError("`bristles` need a `head` that is higher than their length")
        return self


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    spec: ToolFile
    parts: list[Array]  # Vertices (N, 3) of convex parts in the tool frame; the head is first.
    contact_weights: Path | None = None

    @cached_property
    def outline(self) -> Array:
        """The contact face as a convex polygon (N, 2), anticlockwise."""
        low = self.parts[0][self.parts[0][:, 2] <= FACE_DEPTH + 1e-9, :2]
        return np.asarray(low[ConvexHull(low).vertices])

    @cached_property
    def face(self) -> ContactPatch:
        """The smallest rectangle around the contact face, in the tool frame."""
        (x, y), (first, second), degrees = cv2.minAreaRect(self.outline.astype(np.float32))
        yaw = wrap(np.radians(degrees + 90 * (second > first)), np.pi)
        return ContactPatch(planar_pose(x, y, 0, yaw), max(first, second), min(first, second))

    @cached_property
    def tool_from_tcp(self) -> Pose:
        return make_pose(
            self.spec.grasp_offset, rotation_matrix((*self.spec.grasp_tilt, 0)) * (1, -1, -1)
        )

    @cached_property
    def grip_width(self) -> float:
        """Between the fingers that hold it, in m."""
        return self.spec.grip_width or float(min(np.ptp(self.parts[-1][:, 1]), MAX_OPENING))

    @cached_property
    def tcp_from_face(self) -> Pose:
        return invert(self.tool_from_tcp) @ self.face.pose

    @cached_property
    def face_from_tcp(self) -> Pose:
        return invert(self.tcp_from_face)

    @property
    def triangles(self) -> Array:
        """Corners (3N, 3) of its surface in the TCP's frame, each triangle facing both ways."""
        one_way = np.vstack([part[ConvexHull(part).simplices] for part in self.parts])
        both_ways = np.vstack([one_way, one_way[:, ::-1]]).reshape(-1, 3)
        return transform(invert(self.tool_from_tcp), both_ways)

    def face_at(self, base_from_tcp: Pose) -> ContactPatch:
        """The contact face in the base frame."""
        return ContactPatch(base_from_tcp @ self.tcp_from_face, self.face.length, self.face.width)

    def touch_at(self, base_from_tcp: Pose, curvature: float) -> ContactPatch:
        """As `face_at`, but on a bent surface only a strip along its middle touches."""
        strip = np.sqrt(8 * _PAD_GIVE / curvature) if curvature else np.inf
        pose = base_from_tcp @ self.tcp_from_face
        return ContactPatch(pose, self.face.length, min(self.face.width, strip), curvature)

    @cached_property
    def _edges(self) -> Array:
        return np.asarray(ConvexHull(self.outline).equations)

    def covers(self, points: Array) -> Array:
        """Which points (N, 2) of the tool frame lie within the contact face."""
        return np.asarray((points @ self._edges[:, :2].T + self._edges[:, 2] <= 0).all(axis=1))


def load_tool(path: Path) -> Tool:
    return make_tool(load_yaml(ToolFile, path, "tool file"), path)


def make_tool(spec: ToolFile, path: Path) -> Tool:
    if spec.head:
        parts = [spec.head.vertices(bottom=0)]
    else:
        parts = [_head_from_mesh(path.parent / str(spec.mesh), spec.mesh_scale)]
    if spec.handle:
        offset = np.array([*spec.handle_offset, 0])
        parts.append(spec.handle.vertices(bottom=parts[0][:, 2].max()) + offset)
    if spec.grasp_offset[2] < FINGERTIP_REACH + 0.005:
        raise bad_input(
            f"In the tool file {path}, `grasp_offset` would put the fingertips on the surface. "
            f"Its z is the TCP's height above the contact face: give {FINGERTIP_REACH + 0.005} m "
            "or more."
        )
    vertices = np.vstack(parts)
    for key, point in (
        ("grasp_offset", spec.grasp_offset),
        ("center_of_mass", spec.center_of_mass),
    ):
        if np.abs(np.clip(point, vertices.min(0), vertices.max(0)) - point).max() > FINGERTIP_REACH:
            raise bad_input(
                f"In the tool file {path}, `{key}` lies outside the tool. "
                "Measure it in metres from the centre of the contact face."
            )
    weights = path.absolute().parent / spec.contact_weights if spec.contact_weights else None
    return Tool(path.stem, spec, parts, weights)


def _head_from_mesh(path: Path, scale: float) -> Array:
    """The hull of a z-up mesh, moved so that its contact face is centred on the origin."""
    import trimesh

    vertices = _outermost(np.asarray(load_mesh(path, "tool mesh").vertices) * scale)
    hull = ConvexHull(vertices)
    size = np.ptp(vertices, axis=0).max()
    if not 5 * MIN_SIZE <= size <= MAX_SIZE:
        raise bad_input(
            f"The tool mesh {path} is {size:.3g} m across; the limits are {5 * MIN_SIZE} and "
            f"{MAX_SIZE} m. If it is in millimetres, set `mesh_scale: 0.001` in the tool file."
        )
    vertices[:, 2] -= vertices[:, 2].min()
    # Cutting the hull gives a rounded or pointed tool a face too.
    cut = trimesh.intersections.mesh_plane(
        trimesh.Trimesh(vertices, hull.simplices), (0, 0, 1), (0, 0, FACE_DEPTH)
    ).reshape(-1, 3)
    points = np.vstack([vertices[hull.vertices], cut])
    face = points[points[:, 2] <= FACE_DEPTH + 1e-9]
    center = cv2.minAreaRect(face[:, :2].astype(np.float32))[0]
    return np.asarray(points - (*center, 0))


def _outermost(vertices: Array) -> Array:
    """A few hundred that span nearly the same hull, since every look and plan handles them all."""
    if len(vertices) <= _MOST_VERTICES:
        return vertices
    import trimesh

    size = np.ptp(vertices, axis=0)
    # Scaled to a cube, so that a long, flat tool gets as many on each side.
    unit = ((vertices - vertices.min(axis=0)) / size).astype(np.float32)
    directions = np.vstack([trimesh.creation.icosphere(3).vertices, np.eye(3), -np.eye(3)])
    chosen = [(unit @ direction).argmax() for direction in directions.astype(np.float32)]
    return np.asarray(vertices[np.unique(chosen)])
