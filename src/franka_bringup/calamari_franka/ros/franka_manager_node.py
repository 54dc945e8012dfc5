"""The franka_manager node's entry point, which names the packages that it lacks."""

from calamari_core.errors import CalamariError, Code
from calamari_ros.node import StackNode, run_node


def _create() -> StackNode:
    try:
        from calamari_franka.ros.franka_manager import FrankaManager
    except ImportError as error:
        raise CalamariError(
            Code.NOT_READY,
            f"The driver franka_ros2 needs `{error.name}`. Source the workspace that holds "
            "franka_ros2 and CRISP, or use the driver franky.",
        ) from None
    return FrankaManager()


def main() -> None:
    run_node(_create, controls_arm=True)
