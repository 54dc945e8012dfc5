"""Geometric baselines. Each gives an outward contact normal for points (N, 3)."""

import numpy as np
import trimesh

from calamari_core.poses import Array

_MIN_PROBABILITY = 0.01  # Of landing on a face; rarer ones are mostly the noise's.


def oriented_box(points: Array, true_normals: Array) -> Array:
    """An end of the longest principal axis. An oracle picks the end."""
    ends = np.outer((1, -1), np.linalg.eigh(np.cov(points.T))[1][:, -1])
    return np.asarray(ends[(ends @ true_normals.T).max(axis=1).argmax()])


def hull_pose(points: Array) -> Array:
    """The tallest of trimesh's stable poses of the cloud's hull."""
    hull = trimesh.convex.convex_hull(points)
    poses, probabilities = trimesh.poses.compute_stable_poses(hull)
    normals = -poses[probabilities >= min(_MIN_PROBABILITY, probabilities.max()), 2, :3]
    return np.asarray(normals[np.ptp(hull.vertices @ normals.T, axis=0).argmax()])
