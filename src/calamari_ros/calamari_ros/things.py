"""Between things on the table and their messages. Messages are in the base frame."""

import dataclasses
from collections.abc import Sequence
from typing import get_args

import numpy as np
from geometry_msgs.msg import Pose as PoseMsg

from calamari_core.camera import MAX_RANGE
from calamari_core.clouds import View, usable_views
from calamari_core.errors import bad_input
from calamari_core.poses import Array, Pose, invert, is_rigid, make_pose, transform
from calamari_core.standing import UP, Objective, StablePose
from calamari_core.survey import Errand, Move, Survey, Thing
from calamari_interfaces import msg
from calamari_interfaces.srv import PlanMove
from calamari_ros.convert import (
    from_points,
    from_pose,
    from_xyz,
    to_header,
    to_point,
    to_pose,
    to_vector,
)
from calamari_ros.images import from_cloud, to_cloud


def from_objective(text: str) -> Objective:
    objectives: tuple[Objective, ...] = get_args(Objective)
    if text not in objectives:
        raise bad_input(f"The objective is {text!r:.60}. Give `{'` or `'.join(objectives)}`.")
    return objectives[objectives.index(text)]


def from_table(message: PoseMsg) -> Pose:
    if not is_rigid(table := from_pose(message)):
        raise bad_input("The table's pose is not finite, or its quaternion is not of unit length.")
    return table


def to_views(views: Sequence[View], table: Pose) -> list[msg.ObjectView]:
    return [
        msg.ObjectView(
            viewpoint=to_point(transform(table, eye)),
            cloud=to_cloud(to_header(0), transform(table, points)),
        )
        for points, eye in views
    ]


def from_views(messages: Sequence[msg.ObjectView], table: Pose) -> list[View]:
    parts = ((from_cloud(message.cloud), from_xyz(message.viewpoint)) for message in messages)
    return [View(*(transform(invert(table), each) for each in pair)) for pair in parts]


def to_survey(survey: Survey) -> msg.Survey:
    table = survey.base_from_table
    return msg.Survey(
        table=to_pose(table),
        objects=[msg.SeenObject(views=to_views(thing.views, table)) for thing in survey.things],
        clutter=to_cloud(to_header(0), transform(table, survey.clutter)),
        viewpoints=[to_point(eye) for eye in transform(table, survey.viewpoints)],
        arm_in_the_way=survey.arm_in_the_way,
    )


def from_survey(message: msg.Survey, named: int = -1) -> Survey:
    table = from_table(message.table)
    return Survey(
        table,
        [Thing(from_views(each.views, table)) for each in message.objects],
        transform(invert(table), from_cloud(message.clutter)),
        transform(invert(table), from_points(message.viewpoints)),
        message.arm_in_the_way,
        None if named < 0 else named,
    )


def to_stable_pose(pose: StablePose, table: Pose) -> msg.StablePose:
    axes = table[:3, :3]
    return msg.StablePose(
        contact_normal=to_vector(axes @ pose.contact_normal),
        contact_points=[to_point(point) for point in transform(table, pose.contact_points)],
        rotation=to_pose(make_pose(rotation=axes @ pose.rotation_onto(UP) @ axes.T)).orientation,
        center=to_point(transform(table, pose.center)),
        height=float(pose.height),
        tipping_margin=float(pose.margin),
        confidence=float(pose.confidence),
        already_stands=pose.is_present_pose,
    )


def from_stable_pose(message: msg.StablePose, table: Pose) -> StablePose:
    return StablePose(
        -UP if message.already_stands else from_xyz(message.contact_normal) @ table[:3, :3],
        transform(invert(table), from_points(message.contact_points)),
        transform(invert(table), from_xyz(message.center)),
        message.height,
        message.tipping_margin,
        message.confidence,
    )


def to_errand(errand: Errand) -> PlanMove.Request:
    table = errand.survey.base_from_table
    return PlanMove.Request(
        survey=to_survey(errand.survey),
        object=errand.thing,
        pose=to_stable_pose(errand.pose, table),
        joints=errand.joints,
        onto=[] if errand.onto is None else [to_point(transform(table, errand.onto))],
    )


def from_errand(request: PlanMove.Request) -> Errand:
    survey = from_survey(request.survey)
    table, onto = survey.base_from_table, from_points(request.onto)
    pose = from_stable_pose(request.pose, table)
    if not all(thing.views for thing in survey.things):
        raise bad_input("An object of the survey has no views. Give one from /locate_object.")
    numbers: Array = np.r_[
        pose.center,
        request.joints,
        onto.ravel(),
        survey.viewpoints.ravel(),
        survey.obstacles(but=request.object).ravel(),
    ]
    is_sound = (
        np.abs(numbers).max() < MAX_RANGE and abs(np.linalg.norm(pose.contact_normal) - 1) < 1e-3
    )
    if request.object >= len(survey.things) or not is_sound or not len(survey.viewpoints):
        raise bad_input("Give a survey from /locate_object, and a pose from /predict_stable_pose.")
    things = [
        Thing(usable_views(thing.views)) if index == request.object else thing
        for index, thing in enumerate(survey.things)
    ]
    survey = dataclasses.replace(survey, things=things)
    place = transform(invert(table), onto[0]) if len(onto) else None
    return Errand(survey, request.object, pose, np.array(request.joints), place)


def fill_move(response: PlanMove.Response, move: Move, table: Pose) -> None:
    paths = ([to_pose(pose) for pose in path] for path in (move.approach, move.carry, move.leave))
    response.approach, response.carry, response.leave = paths
    response.grasp, response.release = to_pose(move.grasp), to_pose(move.release)
    response.width, response.is_regrasp = move.width, move.is_regrasp
    response.top = to_point(transform(table, move.top))


def from_move(response: PlanMove.Response, table: Pose) -> Move:
    return Move(
        [from_pose(pose) for pose in response.approach],
        from_pose(response.grasp),
        response.width,
        [from_pose(pose) for pose in response.carry],
        from_pose(response.release),
        [from_pose(pose) for pose in response.leave],
        transform(invert(table), from_xyz(response.top)),
        response.is_regrasp,
    )
