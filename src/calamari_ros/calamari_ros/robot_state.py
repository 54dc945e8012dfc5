"""The robot's description and transforms, which robot_state_publisher gives on hardware."""

from xml.etree import ElementTree

import numpy as np
from geometry_msgs.msg import TransformStamped
from scipy.spatial.transform import Rotation

from calamari_core.poses import Array, make_pose, rotation_matrix
from calamari_core.robot_files import asset_dir
from calamari_ros.convert import to_header, to_transform


class RobotDescription:
    def __init__(self) -> None:
        robot = ElementTree.parse(asset_dir() / "fr3.urdf").getroot()
        for mesh in robot.iter("mesh"):
            mesh.set("filename", (asset_dir() / mesh.attrib["filename"]).as_uri())
        self.urdf = ElementTree.tostring(robot, encoding="unicode")
        self._joints = [_Joint(element) for element in robot.findall("joint")]

    def fixed_transforms(self) -> list[TransformStamped]:
        return [joint.transform(0, 0) for joint in self._joints if joint.kind == "fixed"]

    def moving_transforms(
        self, stamp: float, positions: dict[str, float]
    ) -> list[TransformStamped]:
        return [j.transform(stamp, positions[j.name]) for j in self._joints if j.name in positions]


class _Joint:
    def __init__(self, element: ElementTree.Element) -> None:
        fields = {(part.tag, key): value for part in element for key, value in part.attrib.items()}

        def vector(tag: str, key: str) -> Array:
            return np.array(fields.get((tag, key), "0 0 0").split(), float)

        self.name, self.kind = element.attrib["name"], element.attrib["type"]
        self._parent, self._child = fields["parent", "link"], fields["child", "link"]
        rotation = Rotation.from_euler("xyz", vector("origin", "rpy")).as_matrix()
        self._origin, self._axis = (
            make_pose(vector("origin", "xyz"), rotation),
            vector("axis", "xyz"),
        )

    def transform(self, stamp: float, position: float) -> TransformStamped:
        motion = position * self._axis
        slides = self.kind == "prismatic"
        moved = make_pose(motion) if slides else make_pose(rotation=rotation_matrix(motion))
        return to_transform(to_header(stamp, self._parent), self._child, self._origin @ moved)
