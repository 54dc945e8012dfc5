"""Loose objects to stand up or stack, as a seed draws them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh
from numpy.random import Generator

from calamari_core.clouds import TALL_ENOUGH
from calamari_core.errors import bad_input
from calamari_core.poses import Array, Pose, planar_pose, pose_on_plane, transform
from calamari_sim.colors import ColorName, shade_of
from calamari_sim.scene_file import PieceRanges, SceneFile
from calamari_sim.shapes.convex_parts import convex_parts
from calamari_sim.shapes.folders import load_meshes
from calamari_sim.shapes.generator import draw_shape
from calamari_sim.shapes.stability import Faces, stable_faces
from calamari_sim.shapes.trials import Trials

_MAX_WIDTH, _MIN_MARGIN = 0.07, np.radians(5)  # What makes an object graspable
_TOP_RADIUS, _TOP_FLATNESS = 0.01, 0.0005  # m; what makes its top level
_SPACING = 0.06  # m between the circles around two objects
_MAX_DRAWS, _MAX_DROPS = 300, 8


@dataclass(frozen=True, eq=False)
class Piece:
    mesh: trimesh.Trimesh
    parts: list[Array]
    base_from_mesh: Pose
    mass: float  # kg
    color: Array  # RGBA
    best_height: float  # m; of its tallest stable pose
    excluded: list[str]  # Why each shape that was drawn before it was left out.


def draw_pieces(scene: SceneFile, target: ColorName, table: float, rng: Generator) -> list[Piece]:
    """The first has the named colour. `table` is its height."""
    ranges = scene.pieces
    others = [name for name in dict.fromkeys(scene.colors) if name != target]
    names = [target, *(others[i] for i in np.resize(rng.permutation(len(others)), ranges.count))]
    top = rng.integers(ranges.count)  # Of a tower; it needs no level top.
    drawn = [_draw(ranges, ranges.tower and index != top, rng) for index in range(ranges.count)]
    radii = [
        np.linalg.norm(transform(pose, m.vertices)[:, :2], axis=1).max() for m, pose, *_ in drawn
    ]
    return [
        Piece(
            mesh,
            convex_parts(mesh),
            planar_pose(spot[0], spot[1], table) @ pose,
            mesh.volume * rng.uniform(*ranges.density),
            np.append(shade_of(name, rng), 0.3 if ranges.clear else 1),
            height,
            excluded,
        )
        for (mesh, pose, height, excluded), spot, name in zip(
            drawn, _spots(np.array(radii), ranges, rng), names, strict=False
        )
    ]


def _draw(
    ranges: PieceRanges, needs_level_top: bool, rng: Generator
) -> tuple[trimesh.Trimesh, Pose, float, list[str]]:
    """A mesh, a pose in which it rests about the origin, its best height, and the exclusions."""
    excluded: list[str] = []
    for mesh in _candidates(ranges, rng):
        faces = stable_faces(mesh)
        if not (reason := _objection(mesh, faces, ranges, needs_level_top)):
            trials, best = Trials(mesh), float(max(faces.heights, default=np.inf))
            for pose in (trials.drop(rng) for _ in range(_MAX_DROPS)):
                placed = transform(pose, mesh.vertices)
                if ranges.may_stand or np.ptp(placed[:, 2]) < TALL_ENOUGH * best:
                    middle = (placed.min(axis=0) + placed.max(axis=0))[:2] / 2
                    return mesh, planar_pose(*-middle) @ pose, best, excluded
            reason = "lands at its full height"
        excluded.append(reason)
    raise bad_input(
        f"No object suits the scene; the last was left out as: {reason}. Change `pieces`."
    )


def _candidates(ranges: PieceRanges, rng: Generator) -> Iterator[trimesh.Trimesh]:
    given = list(load_meshes(Path(ranges.meshes)).values()) if ranges.meshes else []
    for _ in range(_MAX_DRAWS):
        mesh = given[rng.integers(len(given))].copy() if given else draw_shape(rng)
        if ranges.width:
            _, middle, longest = np.sort(mesh.extents)
            mesh.apply_scale(min(rng.uniform(*ranges.width) / middle, ranges.length / longest))
        yield mesh


def _objection(
    mesh: trimesh.Trimesh, faces: Faces, ranges: PieceRanges, needs_level_top: bool
) -> str | None:
    if ranges.graspable:
        hull = mesh.convex_hull
        if np.ptp(hull.vertices @ hull.face_normals.T, axis=0).min() >= _MAX_WIDTH:
            return "no width under 70 mm"
        if faces.margins[faces.tallest].max(initial=0) < _MIN_MARGIN:
            return "no best pose with a 5-degree margin"
    if needs_level_top and not (
        len(faces.normals) and all(_has_level_top(mesh, n) for n in faces.normals[faces.tallest])
    ):
        return "no level top"
    return None


def _has_level_top(mesh: trimesh.Trimesh, contact_normal: Array) -> bool:
    """Whether its highest surface holds a level disc above its centre of mass."""
    standing = (mesh.triangles - mesh.center_mass) @ pose_on_plane((0, 0, 0), -contact_normal)[
        :3, :3
    ]
    top = standing[standing[..., 2].min(axis=1) > standing[..., 2].max() - _TOP_FLATNESS, :, :2]
    angles = np.arange(8) * np.pi / 4 + 0.1
    disc = np.outer((0.05, 1), _TOP_RADIUS * np.exp(1j * angles)).ravel()
    corners = (top @ (1, 1j))[None] - disc[:, None, None]
    turns = (corners.conj() * np.roll(corners, -1, axis=2)).imag
    return bool((turns > 0).all(axis=2).any(axis=1).all())


def _spots(radii: Array, ranges: PieceRanges, rng: Generator) -> Array:
    low, high = np.transpose([ranges.x, ranges.y])
    spots = rng.uniform(low, high, (20_000, len(radii), 2))
    gaps = np.linalg.norm(spots[:, None] - spots[:, :, None], axis=-1) - radii - radii[:, None]
    apart = (gaps + 9 * np.eye(len(radii)) > _SPACING).all(axis=(1, 2))
    if not apart.any():
        raise bad_input("The scene's objects do not fit. Widen `pieces.x` and `y`, or use fewer.")
    return np.asarray(spots[apart.argmax()])
