"""Procedural solids for training: prisms, turned shapes, vessels, and things made of parts."""

import numpy as np
import trimesh
from manifold3d import CrossSection, Manifold
from numpy.random import Generator
from scipy.interpolate import PchipInterpolator

from calamari_core.poses import Array

SEGMENTS = 64  # Around a circle; a facet's tipping margin then stays under the stable minimum.
_SIZES = ((0, 0.2, 0.85, 1), (0.035, 0.08, 0.24, 0.35))  # Quantiles of the longest side, m


def draw_shape(rng: Generator) -> trimesh.Trimesh:
    """A watertight mesh in one piece, about 1 across until it is scaled."""
    while True:
        family = (_prism, _turned, _assembly, _ball)[rng.choice(4, p=(0.4, 0.4, 0.17, 0.03))]
        solid = _modified(family(rng), rng)
        pieces = solid.decompose()
        if len(pieces) == 1 and solid.volume() > 0.04 * solid.hull().volume():
            mesh = to_mesh(solid)
            if mesh.extents.min() > 0.08 * mesh.extents.max():
                return mesh.apply_scale(np.interp(rng.random(), *_SIZES) / mesh.extents.max())


def to_mesh(solid: Manifold) -> trimesh.Trimesh:
    raw = solid.to_mesh()
    return trimesh.Trimesh(raw.vert_properties[:, :3], raw.tri_verts, process=False)


def section(points: Array) -> CrossSection:
    """The area that points (N, 2) enclose anticlockwise."""
    return CrossSection([np.asarray(points, float)])


def turn(radii: Array, heights: Array) -> Manifold:
    """The solid that a profile makes when it turns about z."""
    profile = np.column_stack([[0, *radii, 0], [heights[0], *heights, heights[-1]]])
    return section(profile).revolve(SEGMENTS)


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _outline(rng: Generator) -> CrossSection:
    kind, count = rng.integers(8), int(rng.integers(3, 9))
    square = CrossSection.square((1, _log_uniform(rng, 0.3, 1)), center=True)
    disc = CrossSection.circle(0.5, SEGMENTS)
    if kind == 0:
        return CrossSection.circle(0.5, count)
    if kind == 1:
        return CrossSection.hull_points(rng.uniform(-0.6, 0.6, (count, 2)))
    if kind == 2:
        radii = np.tile((0.5, rng.uniform(0.18, 0.4)), count)
        angles = np.arange(2 * count) * np.pi / count
        return section(radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))
    if kind == 3:  # Two bars make an L, a T or a cross.
        first, second = rng.uniform(0.2, 0.5, 2)
        length = rng.uniform(first + 0.1, 1.1)
        along, across = rng.choice([0, 0.5, 1, rng.random()], 2)
        bar = CrossSection.square((second, length))
        shift = (along * (1 - second), -across * (length - first))
        return CrossSection.square((1, first)) + bar.translate(shift)
    if kind == 4:  # A bite makes an arch, a U or a hook.
        bite = (disc, CrossSection.square((1, 1), center=True))[rng.integers(2)]
        shift = (rng.choice([0, rng.uniform(-0.5, 0.5)]), square.bounds()[3])
        return square - bite.scale(rng.uniform(0.3, 0.8, 2)).translate(shift)
    if kind == 5:
        return disc ^ CrossSection.square((2, 2)).translate((-1, rng.uniform(-0.45, 0.1)))
    return square if kind == 6 or rng.random() < 0.5 else disc


def _prism(rng: Generator) -> Manifold:
    outline = _outline(rng)
    if rng.random() < 0.25:  # Rounded corners.
        radius = rng.uniform(0.01, 0.08)
        outline = outline.offset(-radius).offset(radius, quality=16)
    top = (1.0, 1.0)
    if rng.random() < 0.25:
        taper = rng.choice([0, rng.uniform(0.1, 0.9)])
        top = (taper, rng.choice([taper, taper, 1]))
    return outline.extrude(_log_uniform(rng, 0.15, 5), scale_top=top)


def _turned(rng: Generator) -> Manifold:
    knots = np.r_[0, np.sort(rng.uniform(0.1, 0.9, rng.integers(4))), 1]
    radii = rng.uniform(0.15, 0.5, len(knots)) if rng.random() < 0.8 else np.full(len(knots), 0.4)
    heights = (1 - np.cos(np.linspace(0, np.pi, 25))) / 2  # Finer at the ends, for domes.
    if rng.random() < 0.6:
        profile = PchipInterpolator(knots, radii)(heights)
    else:
        heights = np.union1d(heights[::2], knots)
        profile = np.interp(heights, knots, radii)
    for from_end in (heights, 1 - heights):
        # An end is flat, or a dome or a cone, which may be cut off to leave a small flat.
        reach, kind = rng.uniform(0.05, 0.65), rng.choice(3, p=(0.4, 0.42, 0.18))
        flat = rng.choice([0, rng.uniform(0.2, 0.85)])
        along = np.minimum(from_end / reach, 1)
        dome = np.sqrt(1 - (1 - flat**2) * (1 - along) ** 2)
        profile = profile * (np.ones_like(along), dome, flat + (1 - flat) * along)[kind]
    heights = heights * _log_uniform(rng, 0.25, 4.5)
    solid, top, extra = turn(profile, heights), heights[-1], rng.random()
    if extra < 0.2 and profile[-1] > 0.12:  # A vessel.
        wall = rng.uniform(0.02, 0.08)
        solid -= turn((profile - wall).clip(0.01), heights + wall)
        if rng.random() < 0.4:
            size = rng.uniform(0.2, 0.4) * min(top, 1.2)
            ring = CrossSection.circle(0.04, 8).translate((size, 0)).revolve(20).rotate((90, 0, 0))
            solid += ring.translate((profile.mean(), 0, top / 2)) - solid.hull().scale(
                (0.95, 0.95, 1)
            )
    elif extra < 0.32:
        solid -= Manifold.cylinder(top, rng.uniform(0.3, 0.8) * profile.mean(), -1, 24)
    return solid


def _ball(rng: Generator) -> Manifold:
    stretch = rng.uniform(0.5, 1, 3) ** rng.integers(2, size=3)
    return Manifold.sphere(0.5, SEGMENTS).scale(stretch)


def _assembly(rng: Generator) -> Manifold:
    """Parts on top of each other, or through each other."""
    solid = Manifold()
    for index in range(rng.integers(2, 4)):
        ball = Manifold.sphere(0.5, 48)
        part = (_prism(rng), _turned(rng), ball)[rng.choice(3, p=(0.45, 0.3, 0.25))]
        if part.is_empty():  # Rounding can eat a thin outline whole.
            return part
        low, high = np.reshape(part.bounding_box(), (2, 3))
        part = part.translate(-(low + high) / 2).scale(
            [rng.uniform(0.5, 1) / (high - low).max()] * 3
        )
        if index and rng.random() < 0.3:
            part = part.rotate((90, 0, 0)).translate(
                (0, 0, rng.uniform(0, solid.bounding_box()[5]))
            )
        elif index:
            bottom = part.bounding_box()[2]
            part = part.translate((0, 0, solid.bounding_box()[5] - bottom * rng.uniform(0.3, 0.95)))
        solid += part
    return solid


def _modified(solid: Manifold, rng: Generator) -> Manifold:
    if solid.is_empty():
        return solid
    if rng.random() < 0.12:
        solid = solid.scale((1, rng.uniform(0.5, 1), 1))
    if rng.random() < 0.08:
        solid = solid.transform([[1, 0, rng.uniform(0.05, 0.5), 0], [0, 1, 0, 0], [0, 0, 1, 0]])
    for _ in range(rng.choice(3, p=(0.78, 0.14, 0.08))):  # Chamfers and slanted ends.
        normal = rng.standard_normal(3) * rng.permutation((1, 1, 0))
        normal /= np.linalg.norm(normal)
        depths = solid.to_mesh().vert_properties[:, :3] @ normal
        solid = solid.trim_by_plane(normal, depths.min() + rng.uniform(0.05, 0.3) * np.ptp(depths))
    if rng.random() < 0.1:
        low, high = np.reshape(solid.bounding_box(), (2, 3))
        drill = Manifold.cylinder(20, rng.uniform(0.1, 0.3) * (high - low).min(), -1, 20, True)
        solid -= drill.rotate((90 * rng.integers(2), 0, 0)).translate((low + high) / 2)
    return solid
