"""The `calamari` command: parses arguments, runs one command, and prints its result."""

import contextlib
import importlib
import json
import os
import sys
from typing import Any, NoReturn

from calamari_bringup.arguments import parse_arguments
from calamari_core.errors import CalamariError, Code

_EXIT_STATUS: dict[str, int] = {
    Code.SUCCEEDED: 0,
    Code.NOTHING_TO_DO: 0,
    Code.BAD_INPUT: 2,
    Code.NOT_READY: 2,
}


def main() -> NoReturn:
    arguments = parse_arguments(sys.argv[1:])
    if "AMENT_PREFIX_PATH" not in os.environ:  # A wheel has no set-up script to source.
        os.environ.update(AMENT_PREFIX_PATH=sys.prefix, ROS_DISTRO="jazzy")
    # By default torch's threads spin so long that one busy core slows training twentyfold.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    module, function = arguments.handler.split(".")
    try:
        # Imported late, because torch and ROS take seconds and `--help` needs neither.
        command = getattr(importlib.import_module(f"calamari_bringup.commands.{module}"), function)
        with contextlib.redirect_stdout(sys.stderr):  # Ray and Viser print their logs.
            result = {"status": Code.SUCCEEDED, **command(arguments)}
    except CalamariError as error:
        result = {"status": error.code, "message": error.message}
    except OSError as error:
        result = {"status": Code.NOT_READY, "message": f"{error}. Check the path and the disk."}
    except KeyboardInterrupt:
        result = {"status": Code.CANCELLED, "message": "Interrupted."}
    status = _EXIT_STATUS.get(result["status"], 1)
    if status:
        print(f"calamari: {result['message']}", file=sys.stderr)
    if arguments.json:
        print(json.dumps(result))
    elif status != 2:
        _print_plainly({k: v for k, v in result.items() if not (status and k == "message")})
    sys.exit(status)


def _print_plainly(result: dict[str, Any]) -> None:
    for key, value in result.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            print(f"{key}:")
            for row in value:
                print(
                    "  " + "  ".join(f"{k}={_shown(v)}" for k, v in row.items() if k != "message")
                )
        else:
            print(f"{key}: {_shown(value)}")


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
