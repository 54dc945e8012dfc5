<?xml version="1.0"?>
<package format="3">
  <name>calamari_bringup</name>
  <version>0.1.0</version>
  <description>The calamari command, launch files and configuration.</description>
  <maintainer email="maintainers@calamari.invalid">Calamari maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>calamari_bench</exec_depend>
  <exec_depend>calamari_ros</exec_depend>
  <exec_depend>calamari_viz</exec_depend>
  <exec_depend>reorient_planner</exec_depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>launch_testing</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
