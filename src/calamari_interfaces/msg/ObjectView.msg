# One camera's points of one object, in the robot's base frame.
geometry_msgs/Point viewpoint  # Where that camera is
sensor_msgs/PointCloud2 cloud  # With x, y and z as float32
