# The simulator, treated as hardware is: slow, disabled at first, and checked before each goal.
format: 1
arm: {driver: simulator}
cameras: [{driver: simulator}]
