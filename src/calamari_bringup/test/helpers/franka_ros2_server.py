"""The simulator behind the services and actions of franka_ros2, ros2_control and CRISP.

It needs the real `franka_msgs` and `controller_manager_msgs`, and refuses what they would refuse.
Argument: the cell file. The rest are the simulator's.
"""

import sys
from pathlib import Path

import rclpy
from controller_manager_msgs import srv as control
from controller_manager_msgs.msg import ControllerState
from franka_msgs import action, srv
from franka_msgs.msg import FrankaRobotState
from rclpy.action import ActionServer
from std_srvs.srv import Trigger

from calamari_core.cell_file import load_cell
from calamari_core.hand import HandCommand
from calamari_franka.controller import BROADCASTERS, CONTROLLER, crisp_parameters
from calamari_franka.ros.franka_state import ROBOT_STATE
from calamari_ros import qos
from calamari_ros.node import run_node
from calamari_sim.ros import simulator_node

simulator_node.serve_driver = lambda node, driver: lambda: None  # The manager serves that.


class FrankaServer(simulator_node.SimulatorNode):
    def __init__(self):
        super().__init__()
        self.mass, self.has_thresholds = 0.0, False
        self.hardware_is_active, self.broadcasting = True, set(BROADCASTERS)
        for kind, name, answer in (
            (srv.SetLoad, "/service_server/set_load", self.set_load),
            (
                srv.SetFullCollisionBehavior,
                "/service_server/set_full_collision_behavior",
                self.set_thresholds,
            ),
            (
                control.ListControllers,
                "/controller_manager/list_controllers",
                self.list_controllers,
            ),
            (
                control.ConfigureController,
                "/controller_manager/configure_controller",
                self.configure,
            ),
            (control.SwitchController, "/controller_manager/switch_controller", self.switch),
            (
                control.SetHardwareComponentState,
                "/controller_manager/set_hardware_component_state",
                self.set_hardware,
            ),
            (Trigger, "/franka_gripper/stop", lambda _, response: response),
        ):
            self.create_service(kind, name, answer)
        ActionServer(self, action.ErrorRecovery, "/action_server/error_recovery", self.recover)
        ActionServer(self, action.Grasp, "/franka_gripper/grasp", self.grasp)
        ActionServer(self, action.Move, "/franka_gripper/move", self.move)
        self.states = self.create_publisher(FrankaRobotState, ROBOT_STATE, qos.LATEST)
        self.create_timer(0.01, self.publish_state)
        crisp = rclpy.create_node(CONTROLLER, use_global_arguments=False)
        crisp.declare_parameters("", crisp_parameters(load_cell(Path(sys.argv[1])).spec).items())
        self._spinner.add_node(crisp)

    def _reflex(self):
        super()._reflex()
        self.hardware_is_active, self.broadcasting = False, set()

    def publish_state(self):
        state = FrankaRobotState(robot_mode=1 + self._driver.status.active)
        state.inertia_load.inertia.m, state.control_command_success_rate = self.mass, 1.0
        if self.broadcasting:
            self.states.publish(state)

    def set_load(self, request, response):
        response.success, self.mass = not self._driver.status.active, request.mass
        return response

    def set_thresholds(self, request, response):
        response.success = not self._driver.status.active
        self.has_thresholds = bool(min(request.upper_force_thresholds_acceleration) > 15)
        return response

    def list_controllers(self, _, response):
        active = self.broadcasting | ({CONTROLLER} if self._driver.status.active else set())
        response.controller = [
            ControllerState(name=name, state="active" if name in active else "inactive")
            for name in (*BROADCASTERS, CONTROLLER)
        ]
        return response

    def configure(self, request, response):
        response.ok = request.name == CONTROLLER and not self._driver.status.active
        return response

    def switch(self, request, response):
        response.ok = self.hardware_is_active and self.has_thresholds
        if response.ok and CONTROLLER in request.activate_controllers:
            self._driver.activate()
        if response.ok:
            self.broadcasting |= set(request.activate_controllers) - {CONTROLLER}
        if CONTROLLER in request.deactivate_controllers:
            self._driver.deactivate()
        return response

    def set_hardware(self, request, response):
        is_meant = (request.name, request.target_state.id) == ("FrankaHardwareInterface", 3)
        self.hardware_is_active = response.ok = is_meant and not self._driver.status.problem
        return response

    def recover(self, goal):
        self._driver.recover()
        goal.succeed()
        return action.ErrorRecovery.Result()

    def grasp(self, goal):
        self._driver.command_hand(HandCommand(0, goal.request.force))
        goal.succeed()
        return action.Grasp.Result(success=True)

    def move(self, goal):
        self._driver.command_hand(HandCommand(goal.request.width))
        goal.succeed()
        return action.Move.Result(success=True)


run_node(FrankaServer)
