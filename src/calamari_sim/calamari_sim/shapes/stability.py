"""Ground truth: the faces on which a solid of even density can rest."""

from dataclasses import dataclass

import numpy as np
import trimesh
from scipy.spatial import ConvexHull

from calamari_core.clouds import TALL_ENOUGH
from calamari_core.poses import Array
from calamari_core.standing import tipping_margin

MIN_MARGIN = np.radians(4)  # Less is a facet of a curved side, or as good as one.
_FLATNESS = 0.002  # Of the object's size; vertices this near a plane rest on it.
_MAX_FACES = 150  # Of the hull, largest first; the rest are too small to stand on.
_SAME_FACE = 0.04  # rad


@dataclass(frozen=True, eq=False)
class Faces:
    normals: Array  # (N, 3) outward, in the mesh's frame
    heights: Array  # (N,) m, of the object when it rests on the face
    margins: Array  # (N,) rad that it can tilt before it tips

    @property
    def tallest(self) -> Array:
        """Which faces (N,) are as good as any for standing tall."""
        return np.asarray(self.heights >= TALL_ENOUGH * self.heights.max(initial=0))


def stable_faces(mesh: trimesh.Trimesh) -> Faces:
    hull = ConvexHull(mesh.vertices - mesh.center_mass)
    vertices = hull.points[hull.vertices]
    _, first, plane_of = np.unique(
        hull.equations[:, :3].round(3) + 0.0, axis=0, return_index=True, return_inverse=True
    )
    areas = np.bincount(plane_of.ravel(), trimesh.triangles.area(hull.points[hull.simplices]))
    found: list[tuple[Array, float, float]] = []
    for normal in hull.equations[first[np.argsort(-areas)[:_MAX_FACES]], :3]:
        if any(normal @ other > np.cos(_SAME_FACE) for other, *_ in found):
            continue
        depths = vertices @ normal
        support = vertices[depths > depths.max() - _FLATNESS * mesh.scale / 4]
        height, margin = np.ptp(depths), tipping_margin(support, normal)
        if margin >= MIN_MARGIN:
            found.append((normal, height, margin))
    normals, heights, margins = (np.array([face[index] for face in found]) for index in range(3))
    return Faces(normals.reshape(-1, 3), heights, margins)


def resting_normal(mesh: trimesh.Trimesh, rng: np.random.Generator) -> Array:
    """The face that it might land on when thrown: low poses are the likeliest."""
    hull = ConvexHull(mesh.vertices - mesh.center_mass)
    normals, lows = hull.equations[:, :3], -hull.equations[:, 3]
    direction = rng.standard_normal(3)
    for _ in range(3):
        # Rolling downhill: of the facets near this direction, the one that holds it lowest.
        near = normals @ direction > 0.85 * (normals @ direction).max()
        direction = normals[near][lows[near].argmin()]
    return np.asarray(direction)
