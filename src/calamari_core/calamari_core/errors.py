"""Named outcomes. Every failure carries a code and a message with its cause and remedy."""

from enum import StrEnum


class Code(StrEnum):
    SUCCEEDED = "succeeded"
    NOTHING_TO_DO = "nothing_to_do"
    CANCELLED = "cancelled"
    BUSY = "busy"
    BAD_INPUT = "bad_input"
    NOT_READY = "not_ready"
    UNSUPPORTED_INSTRUCTION = "unsupported_instruction"
    TARGET_NOT_FOUND = "target_not_found"
    AMBIGUOUS_TARGET = "ambiguous_target"
    MARKS_REMAIN = "marks_remain"
    NO_STABLE_POSE = "no_stable_pose"
    NO_GRASP = "no_grasp"
    TOO_HEAVY = "too_heavy"
    NO_LEVEL_TOP = "no_level_top"
    NOT_STANDING = "not_standing"
    WRONG_TOOL = "wrong_tool"
    SURFACE_NOT_FOUND = "surface_not_found"
    GOAL_LIMIT = "goal_limit"
    VIEW_BLOCKED = "view_blocked"
    UNREACHABLE = "unreachable"
    BLOCKED = "blocked"
    CONTACT_LOST = "contact_lost"
    FORCE_LIMIT = "force_limit"
    STALE_COMMAND = "stale_command"
    INVALID_COMMAND = "invalid_command"
    ARM_STATE_LOST = "arm_state_lost"
    REFLEX = "reflex"
    OSCILLATION = "oscillation"
    TOOL_SLIPPED = "tool_slipped"
    POOR_CALIBRATION = "poor_calibration"
    UNFIT = "unfit"
    STOPPED = "stopped"
    DISABLED = "disabled"
    INTERNAL_ERROR = "internal_error"


class CalamariError(Exception):
    """A failure that users can act on, and that crosses ROS as its code and message."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def bad_input(message: str) -> CalamariError:
    return CalamariError(Code.BAD_INPUT, message)
