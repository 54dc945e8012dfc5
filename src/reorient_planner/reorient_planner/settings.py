"""The stable-pose node's settings."""

from calamari_core.cell import Workspace
from calamari_core.settings import Settings, setting
from reorient_planner.methods import Method


class StablePoseSettings(Settings):
    method: Method = setting("ours", "", "The predictor: ours or paper.")
    weights: str = setting("", "", "Path of its weights; by default, the shipped ones.")
    workspace: Workspace = Workspace()
