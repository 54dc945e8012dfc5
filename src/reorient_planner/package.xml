<?xml version="1.0"?>
<package format="3">
  <name>reorient_planner</name>
  <version>0.1.0</version>
  <description>Stable-pose prediction, its training, and grasp and place plans.</description>
  <maintainer email="maintainers@calamari.invalid">Calamari maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>calamari_core</exec_depend>
  <exec_depend>calamari_interfaces</exec_depend>
  <exec_depend>calamari_motion</exec_depend>
  <exec_depend>calamari_ros</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
