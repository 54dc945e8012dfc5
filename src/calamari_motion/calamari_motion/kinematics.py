"""Forward and inverse kinematics of the FR3 with any tool, and the space that both fill."""

import itertools

import cv2
import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from calamari_core.cell import posture_for
from calamari_core.hand import MAX_OPENING
from calamari_core.poses import Array, Pose, difference, invert, limit_norm, make_pose, transform
from calamari_core.tool import Tool
from calamari_motion.model import arm_spec, drop_visuals

READY_JOINTS = np.array([0, -0.4, 0, -2.3, 0, 1.9, np.pi / 4])
_COLUMN_RADIUS = 0.16  # m; the first three links, and a margin
_JOINT_MARGIN = 0.05  # rad kept clear of each joint limit
TOOL_LEAD = (15.0, 3.0)  # N and N m with which the bridge's target can pull a tool
_MIX = 0.07  # How much a joint's wanted speed counts against its measured one, for its friction.
_ELBOW, _HAND_ENDS = "fr3_link4", np.array([(0, 0, 0), (0, 0.1, -0.07), (0, -0.1, -0.07)])
_HAND_IMPACT, _ELBOW_IMPACT = 1250.0, 3500.0  # N for each m/s: the most of simulated hits
_NUDGE = 0.01  # m or rad
_SIGNS = np.array([(1, *signs) for signs in itertools.product((1, -1), repeat=6)])
_WRIST_RESERVE = 0.6  # rad more on the last joint, which moving sideways uses up.


def finger_opening(tool: Tool | None) -> float:
    """The width of the part that the fingers hold. A bare hand is open."""
    return tool.grip_width if tool else MAX_OPENING


class Kinematics:
    def __init__(self, tool: Tool | None, leaning: bool = False) -> None:
        spec = arm_spec(finger_opening(tool))
        drop_visuals(spec)
        self._model = model = spec.compile()
        self._data = mujoco.MjData(model)
        self.posture = posture_for(leaning or not tool)
        self._tcp = model.site("tcp").id
        self._limits = (model.jnt_range + np.array([_JOINT_MARGIN, -_JOINT_MARGIN])).T
        self._tool_parts = (
            [transform(invert(tool.tool_from_tcp), part) for part in tool.parts] if tool else []
        )
        self._hulls: dict[int, Array] = {}
        for geom in np.flatnonzero(model.geom_type == mujoco.mjtGeom.mjGEOM_MESH):
            mesh = model.geom_dataid[geom]
            vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
            self._hulls[int(geom)] = vertices[ConvexHull(vertices).vertices]

    def forward(self, joints: Array) -> Pose:
        """`base_from_tcp` for joint angles (7,)."""
        self._data.qpos = joints
        mujoco.mj_kinematics(self._model, self._data)
        site = self._data.site(self._tcp)
        return make_pose(site.xpos, site.xmat.reshape(3, 3))

    def inverse(self, base_from_tcp: Pose, start: Array, settle: bool = False) -> Array | None:
        """Joint angles that the arm gets to from `start`; None if a limit or its reach stops it.

        With `settle`, the elbow has also come to rest on the posture spring.
        """
        joints, step = start.copy(), np.ones(7)
        for _ in range(100):
            shift, turn = difference(self.forward(joints), base_from_tcp)
            is_there = np.linalg.norm(shift) < 1e-3 and np.linalg.norm(turn) < 5e-3
            if is_there and not (settle and np.abs(step).max() > 0.008):
                return joints
            jacobian = self._jacobian()
            error = np.concatenate([limit_norm(shift, 0.05), limit_norm(turn, 0.2)])
            posture = -0.5 * self.posture * joints  # In the null space, as in the controller.
            error -= jacobian @ posture
            step = posture + jacobian.T @ np.linalg.solve(
                jacobian @ jacobian.T + 1e-4 * np.eye(6), error
            )
            joints = np.clip(joints + step, *self._limits)
        return None

    def bodies(self, joints: Array) -> list[Array]:
        """Links, hand and tool as convex bodies, each (N, 3) in the base frame."""
        base_from_tcp, data = self.forward(joints), self._data
        links = [
            hull @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom]
            for geom, hull in self._hulls.items()
        ]
        return links + [transform(base_from_tcp, part) for part in self._tool_parts]

    def clears_the_base(self, base_from_tcp: Pose) -> bool:
        """Whether the tool stays off the robot's own column; a wide one reaches far back."""
        points = transform(base_from_tcp, np.vstack(self._tool_parts))[:, :2].astype(np.float32)
        return -cv2.pointPolygonTest(cv2.convexHull(points), (0, 0), True) > _COLUMN_RADIUS

    def leverage(self, joints: Array, force: float, torque: float) -> float:
        """A push (N) and a twist (N m) over the joints' friction, in the hardest direction."""
        self.forward(joints)
        turns = np.linalg.pinv(self._jacobian()) / np.repeat((force, torque), 3)
        work = (_SIGNS * self._model.dof_frictionloss) @ turns
        return float(1 / np.linalg.norm(work, axis=1).max())

    def _jacobian(self) -> Array:
        """(6, 7), at the joints that were last passed to `forward`."""
        jacobian = np.zeros((6, 7))
        mujoco.mj_comPos(self._model, self._data)
        mujoco.mj_jacSite(self._model, self._data, jacobian[:3], jacobian[3:], self._tcp)
        return jacobian

    def limit_room(self, joints: Array) -> float:
        """How far (rad) the nearest joint limit is."""
        return float(np.abs(joints - self._limits).min())

    def joint_room(self, joints: Array, reserve_wrist: bool) -> Array:
        """(2, 7): how far each joint can still turn down, and up."""
        room = self._limits - joints
        room[:, -1] += reserve_wrist * np.array([_WRIST_RESERVE, -_WRIST_RESERVE])
        return np.asarray(room)

    def trend(self, joints: Array, twists: Array) -> tuple[Array, Array]:
        """For twists (N, 6) of the TCP: how the joints turn (N, 7); the leverage and its slopes."""
        self.forward(joints)
        turns = twists @ self._steering().T
        now, *later = (self.leverage(q, *TOOL_LEAD) for q in (joints, *(joints + _NUDGE * turns)))
        return turns, np.array([now, *(np.array(later) - now) / _NUDGE])

    def drag(self, joints: Array, twist: Array, turning: float, measured: Array) -> Array:
        """The wrench (6,) at the TCP that overcomes joint friction, for a twist (6,).

        Friction is nearly full at the joint speed `turning`, and `measured` are the speeds so far.
        """
        self.forward(joints)
        speeds = _MIX * self._steering() @ twist + (1 - _MIX) * measured
        torques = self._model.dof_frictionloss * np.tanh(speeds / turning)
        return np.asarray(torques @ np.linalg.pinv(self._jacobian()))

    def impact(self, joints: Array, twist: Array) -> float:
        """The force (N) with which the hand or the elbow would hit something rigid, at a twist."""
        base_from_tcp, elbow, jacobian = (
            self.forward(joints),
            self._data.body(_ELBOW),
            np.zeros((3, 7)),
        )
        speeds = self._steering() @ twist
        mujoco.mj_jacBody(self._model, self._data, jacobian, None, elbow.id)
        hand = twist[:3] + np.cross(twist[3:], _HAND_ENDS @ base_from_tcp[:3, :3].T)
        fastest = np.linalg.norm(hand, axis=1).max()
        return float(max(_HAND_IMPACT * fastest, _ELBOW_IMPACT * np.linalg.norm(jacobian @ speeds)))

    def _steering(self) -> Array:
        """(7, 6): joint speeds for a twist, while the posture spring holds the elbow."""
        jacobian, yielding = self._jacobian(), 1 / (1 + 30 * self.posture)
        weighted = yielding[:, None] * jacobian.T
        return np.asarray(weighted @ np.linalg.inv(jacobian @ weighted + 1e-5 * np.eye(6)))
