"""Message conversion, transforms, QoS, parameters, the node list and its supervisor."""
