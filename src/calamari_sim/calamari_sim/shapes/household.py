"""Everyday objects at their real sizes, for testing only. Training never draws from here."""

from collections.abc import Callable

import numpy as np
import trimesh
from manifold3d import CrossSection, Manifold
from numpy.random import Generator

from calamari_sim.shapes.generator import to_mesh, turn

_EACH = 4


def household_objects() -> dict[str, trimesh.Trimesh]:
    kinds: tuple[Callable[[Generator], Manifold], ...] = (_bottle, _can, _box, _mug, _bowl)
    rng = np.random.default_rng(0)
    return {f"{kind.__name__[1:]}_{n}": to_mesh(kind(rng)) for kind in kinds for n in range(_EACH)}


def _bottle(rng: Generator) -> Manifold:
    radius, neck, height, shoulder = rng.uniform(
        (0.028, 0.011, 0.15, 0.5), (0.045, 0.017, 0.3, 0.75)
    )
    slope = np.linspace(0, 1, 8)
    taper = neck + (radius - neck) * (1 + np.cos(np.pi * slope)) / 2
    radii = np.r_[radius - 0.005, radius, taper, neck, neck + 0.002, neck + 0.002]
    heights = np.r_[0, 0.03, shoulder + (0.88 - shoulder) * slope, 0.92, 0.921, 1]
    return turn(radii, height * heights).scale((1, rng.choice([1, rng.uniform(0.6, 0.8)]), 1))


def _can(rng: Generator) -> Manifold:
    radius, height, inset = rng.uniform((0.027, 0.085, 0), (0.042, 0.15, 0.006))
    rim = radius - inset
    body = turn(np.array([rim, radius, radius, rim]), np.array([0, 0.01, height - 0.01, height]))
    dent = turn(np.full(2, rim - 0.002), np.array([-0.003, 0.003]))
    return body - dent - dent.translate((0, 0, height))


def _box(rng: Generator) -> Manifold:
    return Manifold.cube(rng.uniform((0.03, 0.07, 0.1), (0.07, 0.16, 0.25)))


def _mug(rng: Generator) -> Manifold:
    radius, height, foot = rng.uniform((0.036, 0.08, 0.8), (0.046, 0.115, 1))
    radii, heights = radius * np.array([0.92 * foot, foot, 1]), np.array([0, 0.006, height])
    loop = CrossSection.circle(0.005, 12).translate((0.27 * height, 0)).revolve(32)
    handle = loop.rotate((90, 0, 0)).translate((radius, 0, 0.55 * height))
    return turn(radii, heights) + handle - turn(radii - 0.004, heights + 0.006)


def _bowl(rng: Generator) -> Manifold:
    radius, height, foot = rng.uniform((0.06, 0.045, 0.35), (0.1, 0.075, 0.55))
    angles = np.linspace(0, 1.4, 10)
    radii = radius * (foot + (1 - foot) * np.sin(angles))
    heights = height * (1 - np.cos(angles)) / (1 - np.cos(1.4))
    return turn(radii, heights) - turn(radii - 0.004, heights + 0.004)
