"""The impedance bridge and its safety limits."""
