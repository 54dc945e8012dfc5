# Copy this, and fill in the address. Relative paths start at this file; see docs/hardware.md.
format: 1
arm:
  driver: franka_ros2  # Or franky, which needs no ROS install.
  address:             # Of the control box
cameras:
  - driver: realsense2_camera  # Or pyrealsense2, likewise.
    calibration: camera.yaml
surface: surface.yaml
workspace: {x: [0.3, 0.7], y: [-0.35, 0.35], z: [0.0, 0.55]}
