"""Keeps a contact model that observes up to date, while the tool slides."""

from collections import deque
from collections.abc import Callable

from calamari_core.camera import Frame
from calamari_core.contact import ContactPatch
from calamari_core.poses import Pose
from calamari_core.protocols import ArmState
from calamari_core.tool import Tool
from calamari_mppi.compliant.sensing import sense
from calamari_mppi.mppi import Mppi

_PERIOD, _OLDEST = 0.2, 0.6  # s between observations; and after which the wrench alone must do.
Eye = Callable[[float], tuple[float, Frame] | None]  # The newest frame since a stamp, with its own.


class Watcher:
    """For one spell of contact."""

    def __init__(self, tool: Tool, mppi: Mppi, eye: Eye, first: ArmState) -> None:
        self._tool, self._mppi, self._eye = tool, mppi, eye
        self._observe = getattr(mppi.parts.contact_model, "observe", None)
        self._states: deque[ArmState] = deque(maxlen=50)
        self._stamp = first.stamp - _PERIOD
        self._seen_at: Pose | None = None

    def update(self, state: ArmState, goal: ContactPatch) -> None:
        if self._observe is None:
            return
        self._states.append(state)
        age = state.stamp - self._stamp
        seen = self._eye(self._stamp + _PERIOD / 2) if age >= _PERIOD else None
        if seen or age > _OLDEST or self._seen_at is None:
            self._stamp, frame = seen or (state.stamp, None)
            then = min(self._states, key=lambda each: abs(each.stamp - self._stamp))
            self._seen_at = then.base_from_tcp @ self._tool.tcp_from_face
            self._mppi.problem.set(
                observed=self._observe(sense(self._tool, then, frame, goal.pose))
            )
        self._mppi.problem.set(observed_at=goal.place_of(self._seen_at))
