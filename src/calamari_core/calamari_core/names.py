"""Frame, joint and topic names of franka_ros2, CRISP and realsense2_camera."""

BASE_FRAME = "base"
TCP_FRAME = "fr3_hand_tcp"
JOINTS = tuple(f"fr3_joint{number}" for number in range(1, 8))
FINGER_JOINTS = ("fr3_finger_joint1", "fr3_finger_joint2")

ARM_POSE = "/franka_robot_state_broadcaster/current_pose"
ARM_WRENCH = "/franka_robot_state_broadcaster/external_wrench_in_base_frame"
ARM_JOINTS = "/franka_robot_state_broadcaster/measured_joint_states"
TARGET_POSE = "/target_pose"
TARGET_WRENCH = "/target_wrench"
TARGET_STIFFNESS = "/target_stiffness"
JOINT_STATES = "/joint_states"
HAND_JOINTS = "/franka_gripper/joint_states"

TF = "/tf"
TF_STATIC = "/tf_static"


class CameraNames:
    """Of a realsense2_camera node with this `camera_name`, in its default namespace."""

    def __init__(self, name: str) -> None:
        self.frame, self.optical_frame = f"{name}_link", f"{name}_color_optical_frame"
        self.color = f"/camera/{name}/color/image_raw"
        self.color_info = f"/camera/{name}/color/camera_info"
        self.depth = f"/camera/{name}/aligned_depth_to_color/image_raw"
        self.depth_info = f"/camera/{name}/aligned_depth_to_color/camera_info"
        self.cloud = f"/camera/{name}/depth/color/points"


CAMERAS = ("camera", "camera2", "camera3", "camera4")
CAMERA = CameraNames(CAMERAS[0])
