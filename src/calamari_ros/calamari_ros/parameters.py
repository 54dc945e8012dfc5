"""ROS parameters, derived from a settings model."""

from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from calamari_core.settings import S, flatten, nest, unit_of, validate


def declare_settings(node: Node, model: type[S]) -> S:
    """Declare each setting as a read-only parameter, and validate the values given at start."""
    values: dict[str, Any] = {}
    for name, field in flatten(model):
        unit = unit_of(field)
        descriptor = ParameterDescriptor(
            description=f"{field.description} Unit: {unit}." if unit else field.description,
            read_only=True,
            dynamic_typing=True,  # So that `15` serves for `15.0`; the model checks the type.
        )
        default = None if field.is_required() else field.default
        if isinstance(default, tuple):
            default = list(default)
        value = node.declare_parameter(name, default, descriptor).value
        if value is not None:
            values[name] = value
    return validate(model, nest(values), f"the parameters of the {node.get_name()} node")
