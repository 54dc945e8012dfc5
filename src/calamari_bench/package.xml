<?xml version="1.0"?>
<package format="3">
  <name>calamari_bench</name>
  <version>0.1.0</version>
  <description>Seeded episodes in process: scoring, baselines, demonstrations and timing.</description>
  <maintainer email="maintainers@calamari.invalid">Calamari maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>calamari_episodes</exec_depend>
  <exec_depend>calamari_franka</exec_depend>
  <exec_depend>calamari_mppi</exec_depend>
  <exec_depend>calamari_perception</exec_depend>
  <exec_depend>calamari_sim</exec_depend>
  <exec_depend>calamari_tasks</exec_depend>
  <exec_depend>reorient_planner</exec_depend>
  <exec_depend>calamari_ros</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
