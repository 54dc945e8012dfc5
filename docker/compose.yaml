# docker compose -f docker/compose.yaml up simulation      (or gpu)
# CELL_DIR=$PWD/my_cell docker compose -f docker/compose.yaml up hardware
name: calamari

x-common: &common
  image: calamari
  build: {context: .., dockerfile: docker/Dockerfile}
  init: true
  shm_size: 1gb  # Images pass between the nodes in shared memory.
  stop_signal: SIGINT  # It lets the nodes halt the arm first.
  environment: [DISPLAY, ROS_DOMAIN_ID, RMW_IMPLEMENTATION]
  volumes:
    - &display /tmp/.X11-unix:/tmp/.X11-unix:ro
    - &cache cache:/root/.cache

services:
  simulation:
    <<: *common
    profiles: [simulation]

  gpu:
    <<: *common
    profiles: [gpu]
    command: [ros2, launch, calamari_bringup, wipe.launch.py, "params_file:=docker/gpu.yaml"]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  hardware:
    <<: *common
    profiles: [hardware]
    command:
      - ros2
      - launch
      - calamari_bringup
      - wipe.launch.py
      - cell:=/cell/cell.yaml
      - tool:=/cell/tool.yaml
    network_mode: host  # libfranka's 1 kHz packets must not pass through a bridge.
    cap_add: [SYS_NICE]
    ulimits: {rtprio: 99, memlock: -1}
    device_cgroup_rules: ["c 81:* rmw", "c 189:* rmw"]  # Video and USB devices
    volumes:
      - *display
      - *cache
      - /dev:/dev
      - {type: bind, source: "${CELL_DIR:-./cell}", target: /cell, bind: {create_host_path: false}}

volumes:
  cache:
