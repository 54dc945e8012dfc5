# One command in a stream of pose targets. A stream that just stops is a fault.
uint8 MOVE=0  # Move towards `pose`
uint8 KEEP=1  # End the stream and keep the last target, so a tool goes on pressing
uint8 HALT=2  # End the stream and hold the measured pose

std_msgs/Header header   # Stamp: that of the BridgeState it answers. Frame: the base
uint8 kind
geometry_msgs/Pose pose  # Of the hand's TCP
float64[6] stiffness     # N/m and N m/rad in base axes, to ramp to. All zero: the cell's
