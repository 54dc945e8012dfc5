"""Frame, joint and topic names of franka_ros2, CRISP and realsense2_camera."""

BASE_FRAME = "base"
TCP_FRAME = "fr3_hand_tcp"
CAMERA_FRAME = "camera_link"
OPTICAL_FRAME = "camera_color_optical_frame"
JOINTS = tuple(f"fr3_joint{number}" for number in range(1, 8))

ARM_POSE = "/franka_robot_state_broadcaster/current_pose"
ARM_WRENCH = "/franka_robot_state_broadcaster/external_wrench_in_base_frame"
ARM_JOINTS = "/franka_robot_state_broadcaster/measured_joint_states"
TARGET_POSE = "/target_pose"
TARGET_WRENCH = "/target_wrench"
JOINT_STATES = "/joint_states"

COLOR = "/camera/camera/color/image_raw"
CAMERA_INFO = "/camera/camera/color/camera_info"
DEPTH = "/camera/camera/aligned_depth_to_color/image_raw"
DEPTH_INFO = "/camera/camera/aligned_depth_to_color/camera_info"
CLOUD = "/camera/camera/depth/color/points"

TF = "/tf"
TF_STATIC = "/tf_static"
