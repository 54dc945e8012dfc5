"""Depth cameras around one object. They return its points alone, as if perfectly segmented."""

from typing import NamedTuple

import cv2
import numpy as np
import open3d
import trimesh
from numpy.random import Generator

from calamari_core.camera import depth_noise
from calamari_core.clouds import View
from calamari_core.poses import Array, Pose, invert, looking_along, rotation_matrix, transform
from calamari_sim.sensor_noise import noisy_depth

_PAPER_FOCAL = 240 / np.tan(np.radians(30))  # pixels; 60 degrees over 480 rows
_PAPER_EYES = np.array([(0.745, 0), (0, 1.045), (-0.745, 0), (0, -1.045)])
_MAX_RAYS = 110  # Along a side; more would only be averaged away.


class Rig(NamedTuple):
    eyes: Array  # (V, 3) camera positions; the table is z = 0.
    focal: float  # pixels
    noise: float = 1.0  # Share of the D435's
    blotch: int = 1  # pixels over which the noise is alike
    calibration_error: float = 0.0  # m by which each camera is misplaced
    trim: float = 0.0  # m. If set: as cut from a real frame, with holes and nothing this low.


def paper_rig(cameras: int, calibration_error: float, rng: Generator) -> Rig:
    """The paper's four cameras, or some of them."""
    chosen = np.roll(_PAPER_EYES, rng.integers(4), axis=0)[
        np.linspace(0, 4, cameras, False, dtype=int)
    ]
    return Rig(np.insert(chosen, 2, 0.625, axis=1), _PAPER_FOCAL, 1, 1, calibration_error)


def any_rig(rng: Generator) -> Rig:
    count = rng.choice((1, 2, 3, 4), p=(0.36, 0.12, 0.07, 0.45))
    azimuths = (np.arange(count) + rng.normal(0, 0.08, count)) * 2 * np.pi / count
    elevations = rng.uniform(0.45, 0.95) + rng.normal(0, 0.08, count)
    distances = rng.triangular(0.5, 1.1, 1.2) * rng.uniform(0.88, 1.12, count)
    eyes = np.column_stack([np.cos(azimuths), np.sin(azimuths), np.tan(elevations)])
    real = rng.random() < 0.36  # Real stereo depth is finer, and its errors come in patches.
    return Rig(
        eyes * (distances * np.cos(elevations))[:, None],
        focal=rng.uniform(400, 700 if real else 480),
        noise=rng.uniform(0.15, 0.7) if real else rng.uniform(0.7, 1.1),
        blotch=int(rng.integers(1, 6)) if real else 1,
        calibration_error=rng.choice([0, rng.uniform(0, 0.004)]),
        trim=rng.uniform(0.002, 0.007) if real and rng.random() < 0.7 else 0,
    )


class Scanner:
    def __init__(self, mesh: trimesh.Trimesh) -> None:
        self._bounds = trimesh.bounds.corners(mesh.bounds)
        self._scene = open3d.t.geometry.RaycastingScene(nthreads=1)
        self._scene.add_triangles(mesh.vertices.astype(np.float32), mesh.faces.astype(np.uint32))

    def scan(self, table_from_mesh: Pose, rig: Rig, rng: Generator) -> list[View]:
        return [self._view(table_from_mesh, eye, rig, rng) for eye in rig.eyes]

    def _view(self, table_from_mesh: Pose, eye: Array, rig: Rig, rng: Generator) -> View:
        axes = looking_along(eye, -eye)[:3, :3].T
        corners = (transform(table_from_mesh, self._bounds) - eye) @ axes.T
        pixels = corners[:, :2] / corners[:, 2:]
        step = max(1 / rig.focal, np.ptp(pixels, axis=0).max() / _MAX_RAYS)
        u, v = np.meshgrid(*(np.arange(s.min() - step, s.max() + step, step) for s in pixels.T))
        rays = (np.dstack([u, v, np.ones_like(u)]) @ axes).reshape(-1, 3)

        mesh_from_table = invert(table_from_mesh)
        origins = np.broadcast_to(transform(mesh_from_table, eye), rays.shape)
        cast = np.hstack([origins, rays @ mesh_from_table[:3, :3].T]).astype(np.float32)
        depth = self._scene.cast_rays(cast, nthreads=1)["t_hit"].numpy()
        hit = np.isfinite(depth)
        coarse = rng.standard_normal([-(-side // rig.blotch) for side in u.shape])
        noise = cv2.resize(coarse, u.shape[::-1], interpolation=cv2.INTER_CUBIC).ravel()
        depth = np.where(hit, depth, eye[2] / -rays[:, 2].clip(max=-0.1)).astype(np.float32)
        if rig.trim:
            hit &= noisy_depth(depth.reshape(u.shape), 1 / step, rng).ravel() > 0
        depth = depth + rig.noise * depth_noise(depth) * noise
        if rig.trim:
            hit &= eye[2] + rays[:, 2] * depth > rig.trim
        error = rotation_matrix(rng.standard_normal(3) * 9)[0] * rig.calibration_error
        return View(eye + error + (rays * depth[:, None])[hit], eye + error)
