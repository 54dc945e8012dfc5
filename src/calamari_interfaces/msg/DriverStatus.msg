bool active           # Whether the impedance controller has the arm
string problem        # Why the arm has stopped itself, as in a reflex; empty if it has not
float64 payload       # kg that the arm was told of, beyond its hand
float64 success_rate  # Of the 1 kHz commands
string versions
