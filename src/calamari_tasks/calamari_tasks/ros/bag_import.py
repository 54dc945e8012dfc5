"""Reads a bag of the drivers' own topics, as `ros2 bag record` writes it, into events."""

import contextlib
import math
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.highlevel import AnyReader

from calamari_core import names
from calamari_core.calibration_files import Calibration
from calamari_core.camera import Camera
from calamari_core.errors import CalamariError, bad_input
from calamari_core.protocols import COMMAND_PERIOD, ArmReading
from calamari_episodes.episode import Shot
from calamari_episodes.messages import TYPES
from calamari_ros import convert
from calamari_ros.camera_feed import SAME_MOMENT, StaticTransforms
from calamari_ros.images import from_camera_topics

_CAMERA = (names.CAMERA.color, names.CAMERA.depth, names.CAMERA.color_info)
_ARM = (names.ARM_POSE, names.ARM_WRENCH, names.ARM_JOINTS)
TOPICS = (*_CAMERA, *_ARM, names.TF_STATIC)
_FRAME_PERIOD = 0.45  # s


def events_of(bag: Path, calibration: Calibration | None) -> Iterator[ArmReading | Shot]:
    """The bag's own transforms place the camera if they can: it may have moved since."""
    with _reading(bag) as reader:
        if lacking := [topic for topic in TOPICS if topic not in reader.topics]:
            raise bad_input(f"{bag} lacks the topic {lacking[0]}. Record: {' '.join(TOPICS)}")

        def messages(*topics: str) -> Iterator[tuple[str, Any]]:
            wanted = [each for each in reader.connections if each.topic in topics]
            for connection, _, data in reader.messages(wanted):
                yield connection.topic, reader.deserialize(data, connection.msgtype)

        transforms, latest = StaticTransforms(None), dict[str, Any]()
        for _, links in messages(names.TF_STATIC):
            transforms.store(links)
        recent, frame_due = deque[ArmReading](maxlen=25), -math.inf
        for topic, message in messages(*_CAMERA, *_ARM):
            latest[topic], stamp = message, convert.stamp_of(message.header)
            if len(latest) < len(_CAMERA + _ARM):
                continue
            if topic == names.ARM_POSE:
                if not (recent and 0 <= stamp - recent[-1].stamp < 0.9 * COMMAND_PERIOD):
                    recent.append(_arm(stamp, latest))
                    yield recent[-1]
            elif topic in _CAMERA[:2] and recent and stamp >= frame_due:
                stamps = [convert.stamp_of(latest[name].header) for name in _CAMERA[:2]]
                if np.ptp(stamps) < SAME_MOMENT:
                    arm = min(recent, key=lambda reading: abs(reading.stamp - stamp))
                    frame_due = stamp + _FRAME_PERIOD
                    yield _shot(stamp, latest, arm, transforms, calibration)


@contextlib.contextmanager
def _reading(bag: Path) -> Iterator[AnyReader]:
    try:
        with AnyReader([bag], default_typestore=TYPES) as reader:
            yield reader
    except CalamariError:
        raise
    except Exception as error:  # A damaged file fails anywhere in the decoders.
        raise bad_input(
            f"{bag} is not a whole bag ({error}). Give the folder that `ros2 bag record` wrote; "
            "if that was killed, run `ros2 bag reindex` first."
        ) from None


def _arm(stamp: float, latest: dict[str, Any]) -> ArmReading:
    pose, wrench, state = (latest[topic] for topic in _ARM)
    if (joints := convert.from_joint_state(state)) is None:
        raise bad_input(f"{names.ARM_JOINTS} lacks the joints {', '.join(names.JOINTS)}.")
    return ArmReading(
        stamp, convert.from_pose(pose.pose), convert.from_wrench(wrench.wrench), joints
    )


def _shot(
    stamp: float,
    latest: dict[str, Any],
    arm: ArmReading,
    transforms: StaticTransforms,
    calibration: Calibration | None,
) -> Shot:
    color, depth, info = (latest[topic] for topic in _CAMERA)
    optical = info.header.frame_id
    mounts = [Calibration(name, name, np.eye(4)) for name in (names.BASE_FRAME, names.TCP_FRAME)]
    for mount in [*mounts, *([calibration] if calibration else [])]:
        if (inner := transforms.lookup(mount.child, optical)) is None:
            continue
        pose, on_hand = mount.parent_from_child @ inner, None
        if mount.parent != names.BASE_FRAME:
            if (link := transforms.lookup(names.TCP_FRAME, mount.parent)) is not None:
                on_hand = link @ pose
                pose = arm.base_from_tcp @ on_hand
            elif (link := transforms.lookup(names.BASE_FRAME, mount.parent)) is not None:
                pose = link @ pose
            else:
                continue
        camera = Camera(info.width, info.height, info.k.reshape(3, 3), pose, True, on_hand)
        return Shot(stamp, from_camera_topics(color, depth, info, camera), arm.joints)
    raise bad_input(
        f"No transform in the bag places `{optical}`. Give --cell, whose calibration does."
    )
