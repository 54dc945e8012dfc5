"""What libfranka's errors mean for whoever stands at the robot."""

_ADVICE = {
    "incompatible": "libfranka must match the robot's system: an FR3 needs 5.9.0 or later. Update "
    "it in Desk. A Panda is not supported.",
    "realtime": "Boot a real-time kernel, and let this user take real-time priority.",
    "communication_constraints": "The 1 kHz reply came late. Give the robot a cable of its own, "
    "and move the cameras and the models to another computer.",
    "cartesian_reflex": "The arm met more than `arm.reflex_force`. Clear what it touched.",
    "joint_reflex": "A joint met more than `arm.reflex_torque`. Clear what the arm touched.",
    "velocity": "The arm moved too fast, as near a singularity. Guide it to a bent posture.",
    "connection": "Check the cable and `arm.address`, unlock the joints, and activate FCI in Desk.",
    "mode": "Release the user stop, and unlock the joints in Desk.",
}
_STOPS = {4: "The arm stopped in a reflex.", 5: "The user stop is pressed. Release it."}


def advice_for(error: str) -> str:
    """The error's first line, and its remedy."""
    remedy = next((text for key, text in _ADVICE.items() if key in error.lower()), "Check Desk.")
    return f"{error.strip().splitlines()[0].rstrip('.')}. {remedy}" if error.strip() else remedy


def stop_in_mode(robot_mode: int) -> str:
    """Why the arm cannot move in this libfranka mode; empty if it can."""
    return _STOPS.get(robot_mode, "")
