# A way for an object to stand, in the frame of its points.
geometry_msgs/Vector3 contact_normal  # Outward, of the face to stand on
geometry_msgs/Point[] contact_points
geometry_msgs/Quaternion rotation     # The smallest that lays that face on the table
geometry_msgs/Point center            # Of mass, estimated
float64 height                        # m
float64 tipping_margin                # rad
float64 confidence                    # That it stands so, and no pose serves the objective better
bool already_stands
