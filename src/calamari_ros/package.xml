<?xml version="1.0"?>
<package format="3">
  <name>calamari_ros</name>
  <version>0.1.0</version>
  <description>Message conversion, transforms, QoS, parameters, the node list and its supervisor.</description>
  <maintainer email="maintainers@calamari.invalid">Calamari maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>calamari_core</exec_depend>
  <exec_depend>calamari_interfaces</exec_depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>rmw_fastrtps_cpp</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>action_msgs</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
