# What stands on the table, in the robot's base frame.
geometry_msgs/Pose table         # z points out of it
SeenObject[] objects
sensor_msgs/PointCloud2 clutter  # All else that the arm could hit
geometry_msgs/Point[] viewpoints
bool arm_in_the_way              # The arm hides part of an object from every camera that sees it
