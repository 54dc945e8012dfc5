"""ROS adapters: they translate and delegate."""
