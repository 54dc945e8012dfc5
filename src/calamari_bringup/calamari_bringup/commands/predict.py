"""The predict command: one contact goal from image files."""

from argparse import Namespace
from typing import Any

from PIL import Image

from calamari_bringup.choices import choose, usable_weights
from calamari_bringup.resources import PICTURE_SUFFIXES, check_output
from calamari_core.errors import Code, bad_input
from calamari_core.frame_files import load_frame
from calamari_core.protocols import Query
from calamari_core.task import require_target, task_for
from calamari_viz.pictures import prediction_picture


def predict(arguments: Namespace) -> dict[str, Any]:
    chosen = choose("wipe", arguments.tool, None, arguments.instruction)
    frame = load_frame(arguments.color, arguments.depth, arguments.camera)
    if picture := arguments.picture:
        check_output(picture, PICTURE_SUFFIXES)
        if picture.exists() and any(map(picture.samefile, (arguments.color, arguments.depth))):
            raise bad_input(f"The picture would overwrite the input {picture}. Give another name.")
    weights = usable_weights(arguments.weights)
    from calamari_perception.policy import ContactPolicy  # Slow, so after the checks.

    policy = ContactPolicy(None, weights)
    skill = policy.skill_for(arguments.instruction)
    task_for(skill, arguments.instruction, chosen.tasks, chosen.tool if arguments.tool else None)
    prediction = policy.predict(frame, [], Query(arguments.instruction))
    goal, why = prediction.goal, policy.explanation
    if picture and why:
        heatmaps = {word: why.over(frame, heat) for word, heat in why.word_maps.items()}
        bare = why.in_image(why.visible, frame)
        Image.fromarray(prediction_picture(frame, bare, goal, heatmaps, prediction.pan)).save(
            picture
        )
    require_target(prediction)
    surface = prediction.base_from_surface
    return {
        "status": Code.SUCCEEDED if goal else Code.NOTHING_TO_DO,
        "skill": skill,
        "frame": "base" if frame.camera.calibrated else "camera",
        "center_m": goal and goal.center.tolist(),
        "pixel": goal and [round(value) for value in frame.camera.project(goal.center)],
        "corners_m": goal and goal.corners.tolist(),
        "pan_corners_m": prediction.pan and prediction.pan.floor.corners.tolist(),
        "surface_normal": surface[:3, 2].tolist(),
        "camera_height_m": float(surface[:3, 2] @ (frame.camera.position - surface[:3, 3])),
    }
