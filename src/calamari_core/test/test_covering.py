import cv2
import numpy as np
import pytest

from calamari_core.contact import ContactPatch, sweep
from calamari_core.cover_plan import CoverPlan
from calamari_core.grid import SurfaceGrid
from calamari_core.protocols import Query

GRID, FACE = SurfaceGrid(np.eye(4), (112, 112), 0.0025), (0.025, 0.02)


def follow(region):
    """What a perfect tool covers, and how often it lands."""
    plan, touched, landings = CoverPlan(GRID, region > 0, FACE), [], 0
    while goal := plan.goal(Query("", touched=touched)):
        landings, at = landings + 1, goal
        while goal:
            touched += sweep(at, goal)
            at, goal = goal, plan.goal(Query("", touched=touched, planned=[goal]))
    return GRID.coverage(patch.corners for patch in touched) > 0.5, landings


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


@pytest.mark.parametrize("seed", range(6))
def test_a_convex_region_is_covered_in_one_stroke(seed):
    corners = cv2.convexHull(np.random.default_rng(seed).integers(15, 95, (12, 2), np.int32))
    region = cv2.fillConvexPoly(np.zeros(GRID.shape, np.uint8), corners, 1)
    covered, landings = follow(region)
    assert (overlap(covered, region > 0) > 0.9, landings) == (True, 1)


def test_the_tool_lifts_between_two_regions_and_spares_a_hole():
    region = np.zeros(GRID.shape, np.uint8)
    region[5:60, 5:60], region[25:40, 25:40], region[80:100, 70:100] = 1, 0, 1
    covered, landings = follow(region)
    assert landings >= 2
    assert overlap(covered, region > 0) > 0.9
    assert not covered[28:37, 28:37].any()


def test_a_stripe_is_followed_and_a_speck_is_not():
    region = np.zeros(GRID.shape, np.uint8)
    region[50:57, 10:100], region[10:14, 10:14] = 1, 1
    covered, _ = follow(region)
    assert covered[53, 12:98].all()
    assert not covered[:40].any()


def test_a_goal_that_was_skipped_is_not_given_again():
    region = np.zeros(GRID.shape, bool)
    region[20:60, 20:60] = True
    plan, skipped = CoverPlan(GRID, region, FACE), []
    while goal := plan.goal(Query("", skipped=skipped)):
        skipped.append(ContactPatch(goal.pose, 0.03, 0.03))
        assert len(skipped) < 40
