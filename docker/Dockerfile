# Calamari on ROS 2 Jazzy. From the repository's root: docker compose -f docker/compose.yaml build
FROM ros:jazzy-ros-base

SHELL ["/bin/bash", "-o", "pipefail", "-c"]

# The ROS repository keeps only its newest build of each package, so these cannot be pinned.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends \
        build-essential iproute2 python3-venv \
        libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libgomp1 libopengl0 libusb-1.0-0 \
        ros-jazzy-realsense2-camera ros-jazzy-rmw-cyclonedds-cpp ros-jazzy-rviz2 \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /calamari
COPY . .
RUN source /opt/ros/jazzy/setup.bash && PIP_NO_CACHE_DIR=1 ./calamari --help

ENTRYPOINT ["/ros_entrypoint.sh", "/calamari/calamari", "exec"]
CMD ["ros2", "launch", "calamari_bringup", "wipe.launch.py"]
