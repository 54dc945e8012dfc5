<?xml version="1.0"?>
<package format="3">
  <name>calamari_tasks</name>
  <version>0.1.0</version>
  <description>The executive that turns an instruction into contact goals and motion.</description>
  <maintainer email="maintainers@calamari.invalid">Calamari maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>calamari_core</exec_depend>
  <exec_depend>calamari_episodes</exec_depend>
  <exec_depend>calamari_motion</exec_depend>
  <exec_depend>calamari_ros</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
