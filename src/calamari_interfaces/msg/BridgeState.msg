std_msgs/Header header       # Stamp: the arm's measurement. Frame: the base
geometry_msgs/Pose pose      # Measured, of the hand's TCP
geometry_msgs/Pose target    # What the controller was told, after all limits
geometry_msgs/Wrench wrench  # Tared; robot on environment, so pressing down is negative z
float64[7] joints            # rad
float64[6] stiffness         # N/m and N m/rad in base axes
float64 opening              # m between the fingers; NaN if no gripper reports it
bool holds_something         # The fingers squeeze something, or were found half closed
string mode                  # disabled, holding, streaming, travelling, gripping or fault
string fault_code            # Empty unless the mode is fault
string fault_message
