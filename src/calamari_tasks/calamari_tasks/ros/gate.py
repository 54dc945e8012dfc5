"""The doctor's checks, which every goal on a cell must pass first."""

from diagnostic_msgs.msg import DiagnosticStatus
from diagnostic_msgs.srv import SelfTest

from calamari_core.errors import CalamariError, Code
from calamari_ros.clients import ServiceCaller
from calamari_ros.names import SELF_TEST
from calamari_ros.node import StackNode


class Gate(ServiceCaller):
    def __init__(self, node: StackNode) -> None:
        super().__init__(node, SelfTest, SELF_TEST)

    def require_fit(self) -> None:
        report = self.start(SelfTest.Request())().status
        if failed := [check for check in report if check.level == DiagnosticStatus.ERROR]:
            more = f" `calamari doctor` lists {len(failed) - 1} more." if failed[1:] else ""
            raise CalamariError(Code.UNFIT, failed[0].message + more)
