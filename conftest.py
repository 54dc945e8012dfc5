"""Fixtures that several packages' tests share."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from calamari_core.camera import Camera, Frame
from calamari_core.poses import make_pose, rotation_matrix
from calamari_core.tool import load_tool

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def config():
    return Path(__file__).parent / "config"


@pytest.fixture(scope="session")
def sponge(config):
    return load_tool(config / "tools" / "sponge.yaml")


@pytest.fixture(scope="session")
def table_frame():
    """Draws a table at a known height by ray casting, with no help from the simulator."""

    def draw(height=0.05, dots=(), ink=(20, 20, 20), box=None):
        looking_back = np.array([[0, 0, -1], [1, 0, 0], [0, -1, 0]])
        rotation = looking_back @ rotation_matrix((-0.9, 0, 0))
        matrix = np.array([[600, 0, 320], [0, 600, 240], [0, 0, 1.0]])
        camera = Camera(640, 480, matrix, make_pose((1.15, 0, 0.85), rotation))
        v, u = np.mgrid[:480, :640]
        rays = np.dstack([(u - 320) / 600, (v - 240) / 600, np.ones(u.shape)]) @ rotation.T

        def hit(level):
            depth = (level - 0.85) / rays[..., 2]
            return depth, (camera.position + rays * depth[..., None])[..., :2]

        depth, xy = hit(height)
        color = np.full((480, 640, 3), (190, 170, 140), np.uint8)
        for dot in dots:
            color[np.linalg.norm(xy - dot, axis=-1) < 0.004] = ink
        if box is not None:
            top_depth, top_xy = hit(height + 0.05)
            top = (np.abs(top_xy - box) < 0.04).all(axis=-1)
            depth[top], color[top] = top_depth[top], (30, 30, 160)
        noise = np.random.default_rng(0).normal(0, 0.003, depth.shape)
        return Frame(color, (depth + noise).astype(np.float32), camera)

    return draw
