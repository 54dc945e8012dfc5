# A rectangle of contact on a surface, in the robot's base frame.
geometry_msgs/Pose pose  # Its centre; x runs along its length, z points out of the surface
float64 length           # m
float64 width            # m
float64 curvature        # 1/m of the surface, which bends away across the width. 0: flat
