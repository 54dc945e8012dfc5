"""Commands that read recordings: replay and export."""

import contextlib
import functools
import signal
import sys
from argparse import Namespace
from typing import Any

from calamari_core.contact import ContactPatch
from calamari_core.errors import bad_input
from calamari_core.extras import require_extra
from calamari_core.poses import Array
from calamari_core.protocols import Query
from calamari_core.weights_file import check_weights
from calamari_episodes.bag import find_episodes
from calamari_episodes.episode import Shot
from calamari_motion.kinematics import Kinematics
from calamari_perception.shipped import SHIPPED_WEIGHTS


def replay(arguments: Namespace) -> dict[str, Any]:
    check_weights(weights := arguments.weights or SHIPPED_WEIGHTS, "contact goal")
    from calamari_viz.replay import Replay, Timeline

    timeline = Timeline(arguments.file)
    info, kinematics = timeline.info, Kinematics(timeline.info.tool)

    @functools.cache
    def policy() -> Any:
        from calamari_perception.policy import ContactPolicy  # Slow, so only when it is asked for.

        return ContactPolicy(info.workspace, weights)

    def perceive(shot: Shot) -> tuple[ContactPatch | None, Array]:
        robot = kinematics.bodies(shot.joints)
        goal = policy().predict(shot.frame, robot, Query(info.instruction)).goal
        return goal, policy().explanation.sheet()

    server = Replay(timeline, arguments.port, perceive).viewer.server
    print(f"Open {server.url} in a browser. Ctrl-C ends it.", file=sys.stderr, flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            signal.pause()
    server.stop()
    return {"outcome": timeline.outcome, "duration_s": timeline.duration}


def export(arguments: Namespace) -> dict[str, Any]:
    if (out := arguments.out.absolute()).exists() or not out.parent.is_dir():
        raise bad_input(f"Cannot write {out}. Name a new folder, inside one that exists.")
    paths = find_episodes(arguments.folder)
    lerobot = require_extra("calamari_episodes.lerobot", "`export`")
    return {**lerobot.export(paths, out, arguments.fps), "out": str(out)}
