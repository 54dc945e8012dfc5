"""franky-sim's libfranka server on 127.0.0.1, with a sprung table and the wrench that it lacks.

Its UDP socket binds every interface, so run it only in a network namespace of its own.
Argument: the table's height.
"""

import dataclasses
import sys
from xml.etree import ElementTree

import mujoco
import numpy as np
from franky_sim import SimulationServer, mujoco_simulator

JOINTS = (0, -0.1, 0, -2.5, 0, 2.4, np.pi / 4)
rng = np.random.default_rng(0)


class FeelingRobot(mujoco_simulator.FrankaMujocoRobot):
    @property
    def state(self):
        force = rng.normal(0, 0.1, 3)
        if self.data is not None and self.data.ncon:
            mujoco.mj_rnePostConstraint(self.model, self.data)
            force += self.data.body("table").cfrc_ext[3:]
        return dataclasses.replace(super().state, O_F_ext_hat_K=(*force, 0, 0, 0))


mujoco_simulator.FrankaMujocoRobot = FeelingRobot
with mujoco_simulator.MujocoSimulator() as simulator:
    simulator.add_robot(initial_q=JOINTS)
    middle = f"0.5 0 {float(sys.argv[1]) - 0.01}"
    table = ElementTree.SubElement(
        simulator.worldbody, "body", name="table", pos=middle, gravcomp="1"
    )
    ElementTree.SubElement(
        table, "joint", type="slide", axis="0 0 1", stiffness="2000", damping="20"
    )
    surface = {"friction": "0.2", "priority": "1", "solref": "0.005 1"}
    ElementTree.SubElement(table, "geom", type="box", size="0.2 0.3 0.01", mass="0.1", **surface)
    with SimulationServer(simulator, ["127.0.0.1"]) as server:
        print("ready", flush=True)
        server.run_forever()
