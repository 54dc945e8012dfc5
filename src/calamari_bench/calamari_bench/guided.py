"""A simulated hand-guided demonstration. Its recording holds only what `teach` would record."""

import contextlib
from pathlib import Path
from typing import Any

from calamari_bench.methods import Setup
from calamari_core.errors import Code
from calamari_episodes.bag import Recorder
from calamari_episodes.episode import EpisodeInfo, Result, Shot
from calamari_episodes.labelling import label
from calamari_sim.guide import guide
from calamari_sim.renderer import Renderer
from calamari_sim.scene import draw_scene
from calamari_sim.simulator import Simulator

_TICKS_PER_READING, _TICKS_PER_FRAME = 2, 100


def demonstrate(setup: Setup, info: EpisodeInfo, path: Path) -> dict[str, Any]:
    """Also tells how well the labels from the recording match the true contact."""
    assert info.seed is not None
    scene = draw_scene(setup.scene, info.seed, setup.tool)
    simulator = Simulator(scene, setup.tool, setup.bridge.impedance)
    with contextlib.closing(Renderer(simulator)) as camera, Recorder(path, info, 0) as recorder:
        for tick, reading in enumerate(guide(simulator, setup.tool)):
            if tick % _TICKS_PER_READING == 0:
                recorder.add(reading)
            if tick % _TICKS_PER_FRAME == 0:
                frame = camera.render(simulator.data.qpos, simulator.specks_left)
                recorder.add(Shot(reading.stamp, frame, reading.joints))
        recorder.add(Result(code=Code.SUCCEEDED))
    paint = simulator.paint
    assert paint
    labelled = paint.grid.mask(patch for stroke in label(path).strokes for patch in stroke)
    overlap = (labelled & paint.painted).sum() / (labelled | paint.painted).sum()
    return {"status": Code.SUCCEEDED, "score": paint.score(), "label_iou": float(overlap)}
