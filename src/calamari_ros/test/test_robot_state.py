from pathlib import Path
from urllib.request import url2pathname
from xml.etree import ElementTree

import numpy as np

from calamari_core.names import JOINTS
from calamari_motion.kinematics import Kinematics
from calamari_ros.convert import from_transform
from calamari_ros.robot_state import RobotDescription


def test_the_transform_tree_reaches_every_link_and_agrees_with_mujoco(sponge):
    robot, joints = RobotDescription(), np.array([0.3, -0.5, 0.4, -2, 0.2, 1.8, -1])
    positions = dict(zip(JOINTS, joints, strict=True)) | {
        "fr3_finger_joint1": 0,
        "fr3_finger_joint2": 0,
    }
    links = {
        t.child_frame_id: t
        for t in robot.fixed_transforms() + robot.moving_transforms(0, positions)
    }
    urdf = ElementTree.fromstring(robot.urdf)
    assert {link.get("name") for link in urdf.findall("link")} == {"base", *links}
    for mesh in urdf.iter("mesh"):
        assert Path(url2pathname(mesh.get("filename").removeprefix("file://"))).is_file()
    frame, pose = "fr3_hand_tcp", np.eye(4)
    while frame != "base":
        frame, pose = links[frame].header.frame_id, from_transform(links[frame]) @ pose
    np.testing.assert_allclose(pose, Kinematics(sponge).forward(joints), atol=1e-5)
