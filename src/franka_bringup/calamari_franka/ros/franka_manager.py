"""Manages an arm under franka_ros2 and CRISP. Its poses and targets do not pass through here."""

from typing import Any

from builtin_interfaces.msg import Duration
from controller_manager_msgs.srv import (
    ConfigureController,
    ListControllers,
    SetHardwareComponentState,
    SwitchController,
)
from franka_msgs.action import ErrorRecovery
from franka_msgs.srv import SetFullCollisionBehavior, SetLoad
from lifecycle_msgs.msg import State
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python

from calamari_core.driver import DriverStatus
from calamari_core.errors import CalamariError, Code
from calamari_core.hand import HandCommand
from calamari_franka.advice import advice_for, stop_in_mode
from calamari_franka.controller import (
    BROADCASTERS,
    CONTROLLER,
    crisp_parameters,
    require_same,
    stiffness_caps,
)
from calamari_franka.ros.franka_hand import FrankaHand
from calamari_franka.ros.franka_state import ROBOT_STATE, StateSampler
from calamari_ros.clients import GoalCaller, ServiceCaller
from calamari_ros.management import serve_driver
from calamari_ros.node import SILENCE_TIMEOUT, StackNode
from calamari_ros.parameters import declare_settings
from calamari_ros.settings import CellNodeSettings

_HARDWARE = "FrankaHardwareInterface"
_WATCH_PERIOD, _SILENCE = 0.05, 0.3  # s
_MOVING = 2  # libfranka's mode while a controller has the arm


class FrankaManager(StackNode):
    """Implements `ArmDriver`."""

    def __init__(self) -> None:
        super().__init__("franka_manager")
        cell, tool = declare_settings(self, CellNodeSettings).load()
        self._spec, self._payload = cell.spec, cell.payload(tool)
        self._state, self._hand = StateSampler(), FrankaHand(self)
        self._active, self._problem, self._crisp = False, "", "CRISP"
        self._may_be_running = False
        self._configure = ServiceCaller(
            self, ConfigureController, "/controller_manager/configure_controller"
        )
        self._load = ServiceCaller(self, SetLoad, "/service_server/set_load")
        self._reflexes = ServiceCaller(
            self, SetFullCollisionBehavior, "/service_server/set_full_collision_behavior"
        )
        self._recovery = GoalCaller(self, ErrorRecovery, "/action_server/error_recovery")
        self._controllers = ServiceCaller(
            self, ListControllers, "/controller_manager/list_controllers"
        )
        self._switches = ServiceCaller(
            self, SwitchController, "/controller_manager/switch_controller"
        )
        self._hardware = ServiceCaller(
            self, SetHardwareComponentState, "/controller_manager/set_hardware_component_state"
        )
        self._gains = ServiceCaller(self, GetParameters, f"/{CONTROLLER}/get_parameters")
        self._publish_status = serve_driver(self, self)
        self.create_timer(_WATCH_PERIOD, self._watch)

    @property
    def status(self) -> DriverStatus:
        state = self._state.latest
        rate = state.control_command_success_rate if self._active else 1.0
        mass, versions = state.inertia_load.inertia.m, f"franka_ros2, {self._crisp}"
        return DriverStatus(self._active, self._problem, mass, rate, versions)

    def run(self) -> None:
        super().run()
        if self._may_be_running:  # Nothing would watch the controller any more.
            self.stopping = False
            self.deactivate()

    def activate(self) -> None:
        if self._active:
            return
        if self._problem:
            raise CalamariError(Code.REFLEX, self._problem)
        self.deactivate()  # The arm takes settings only while no controller commands it.
        self._check_gains()
        arm, load = self._spec.arm, self._payload
        request = SetLoad.Request(
            mass=float(load.mass), center_of_mass=load.center, load_inertia=load.inertia.ravel()
        )
        _require(self._load.start(request)(), "Setting the payload")
        thresholds = {
            name: [arm.reflex_torque] * 7 if "torque" in name else [arm.reflex_force] * 6
            for name in SetFullCollisionBehavior.Request.get_fields_and_field_types()
        }
        request = SetFullCollisionBehavior.Request(**thresholds)
        _require(self._reflexes.start(request)(), "Setting the reflex thresholds")
        # Only configuring clears CRISP's last torque, which it would otherwise start with.
        if not self._configure.start(ConfigureController.Request(name=CONTROLLER))().ok:
            raise CalamariError(Code.NOT_READY, f"{CONTROLLER} did not configure. Read its log.")
        self._may_be_running = True
        self._switch([CONTROLLER], active=True)
        self.wait_for(
            lambda: self._state.latest.robot_mode == _MOVING, SILENCE_TIMEOUT, ROBOT_STATE
        )
        self._active = True

    def deactivate(self) -> None:
        self._active = False
        self._switch([CONTROLLER], active=False)
        self._may_be_running = False

    def recover(self) -> None:
        self.deactivate()
        self._recovery.call(ErrorRecovery.Goal())
        active = State(id=State.PRIMARY_STATE_ACTIVE, label="active")
        request = SetHardwareComponentState.Request(name=_HARDWARE, target_state=active)
        if not self._hardware.start(request)().ok:
            raise CalamariError(
                Code.REFLEX, f"The arm did not recover. {advice_for(self._state.errors)}"
            )
        self._switch(list(BROADCASTERS), active=True)
        self.wait_for(lambda: not self._stop_cause(), SILENCE_TIMEOUT, ROBOT_STATE)
        self._problem = ""

    def command_hand(self, command: HandCommand) -> None:
        self._hand.command(command)

    def _watch(self) -> None:
        self._state.sample()
        cause = self._stop_cause() if self._state.age < float("inf") else ""
        if self._active and self._state.latest.robot_mode != _MOVING:
            cause = cause or "Something else stopped the controller."
        if cause and not self._problem:
            self._active, self._problem = False, cause
            self._publish_status()
            if self._may_be_running:
                self.defer(self._let_go)

    def _let_go(self) -> None:
        """The bridge's target now follows the arm, so a controller that ran on would go limp."""
        try:
            self.deactivate()
        except CalamariError as error:
            self.get_logger().error(error.message)

    def _stop_cause(self) -> str:
        cause = stop_in_mode(self._state.latest.robot_mode)
        if self._state.age > _SILENCE:  # A reflex deactivates the broadcasters too.
            cause = cause or "franka_ros2 went silent, as it does after a reflex. Read its log."
        return (cause and self._state.errors and advice_for(self._state.errors)) or cause

    def _switch(self, names: list[str], active: bool) -> None:
        listed = self._controllers.start(ListControllers.Request())().controller
        states = {controller.name: controller.state for controller in listed}
        if not (changing := [name for name in names if (states.get(name) == "active") != active]):
            return
        request = SwitchController.Request(
            strictness=SwitchController.Request.STRICT, timeout=Duration(sec=5)
        )
        setattr(request, "activate_controllers" if active else "deactivate_controllers", changing)
        if not self._switches.start(request)().ok:
            raise CalamariError(
                Code.NOT_READY, f"ros2_control did not switch {changing[0]}. Read its log."
            )

    def _check_gains(self) -> None:
        wanted, caps = crisp_parameters(self._spec), stiffness_caps(self._spec)
        require_same(wanted, self._read(list(wanted)))
        if found := self._read(list(caps)):
            require_same(caps, found)
        self._crisp = "CRISP" if found else "CRISP without variable stiffness"

    def _read(self, names: list[str]) -> dict[str, Any]:
        """Empty if any of them is not declared."""
        values = self._gains.start(GetParameters.Request(names=names))().values
        found = dict(zip(names, map(parameter_value_to_python, values), strict=False))
        return {name: value for name, value in found.items() if value is not None}


def _require(response: Any, doing: str) -> None:
    if not response.success:
        raise CalamariError(Code.NOT_READY, f"{doing} failed. {advice_for(response.error)}")
