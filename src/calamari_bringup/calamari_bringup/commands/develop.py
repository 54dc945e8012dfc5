"""Commands for working on Calamari itself: test and exec."""

import os
import subprocess
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any, NoReturn

from calamari_core.errors import bad_input
from calamari_ros.network import dds_environment

_CHECKS = (
    ["ruff", "check"],
    ["ruff", "format", "--check"],
    ["mypy"],
    ["lint-imports"],
    [sys.executable, "-P", "-m", "pytest"],
)


def test(_: Namespace) -> dict[str, Any]:
    checkout = os.environ.get("CALAMARI_CHECKOUT")
    if not checkout:
        raise bad_input("The tests are part of the source. Run `./calamari test` in a checkout.")
    environment = os.environ | dds_environment()
    failed = []
    for check in _CHECKS:
        print(f"$ {' '.join(check)}", file=sys.stderr, flush=True)
        if subprocess.call(check, cwd=checkout, env=environment):
            failed.append(" ".join(check))
    return {"status": "failed", "message": f"These failed: {', '.join(failed)}."} if failed else {}


def execute(arguments: Namespace) -> NoReturn:
    if not arguments.command:
        raise bad_input("There is nothing to run. Try `calamari exec python`.")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    try:
        os.execvpe(arguments.command[0], arguments.command, os.environ | dds_environment() | path)
    except FileNotFoundError:
        raise bad_input(f"`{arguments.command[0]}` is not installed. Check its name.") from None
