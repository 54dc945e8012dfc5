cmake_minimum_required(VERSION 3.20)
project(calamari_interfaces)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/ContactPatch.msg
  msg/BridgeTarget.msg
  msg/BridgeState.msg
  msg/DriverStatus.msg
  msg/PlanCosts.msg
  msg/ObjectView.msg
  msg/SeenObject.msg
  msg/Survey.msg
  msg/StablePose.msg
  srv/PredictContactGoal.srv
  srv/LocateObject.srv
  srv/PredictStablePose.srv
  srv/PlanMove.srv
  srv/GetScore.srv
  srv/InjectFault.srv
  action/ExecuteInstruction.action
  action/ReachContact.action
  action/FollowPath.action
  action/Grip.action
  action/Reorient.action
  DEPENDENCIES geometry_msgs sensor_msgs std_msgs
)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
