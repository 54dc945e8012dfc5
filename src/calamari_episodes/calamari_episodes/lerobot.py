"""Recordings as a LeRobot dataset, version 3.0.

LeRobot itself pins another torch and hub client, so its files are written with pyarrow.
"""

import io
import itertools
import json
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from PIL import Image
from pyarrow import parquet
from tqdm import tqdm

from calamari_core.camera import millimetres
from calamari_core.errors import Code, bad_input
from calamari_core.names import JOINTS
from calamari_core.poses import Array, quaternion_of
from calamari_core.protocols import ArmReading
from calamari_episodes.bag import read_events, read_info
from calamari_episodes.episode import Result, Shot

_POSE = ("x", "y", "z", "qx", "qy", "qz", "qw")
_VECTORS = {
    "observation.state": (*JOINTS, *_POSE),
    "observation.wrench": ("fx", "fy", "fz", "tx", "ty", "tz"),
    "action": _POSE,
}
_COLOR, _DEPTH = "observation.images.color", "observation.depth"
_INDICES = ("frame_index", "episode_index", "index", "task_index")
_DATA = "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"
_FILES_PER_CHUNK = 1000


def export(paths: Sequence[Path], out: Path, fps: int) -> dict[str, Any]:
    """The folder appears whole or not at all. Runs that failed are no demonstrations."""
    failed = [path for path in paths if not _succeeded(path)]
    if not (paths := sorted(set(paths) - set(failed))):
        raise bad_input("None of the recordings ended with `succeeded`. Record some that do.")
    instructions = [read_info(path).instruction for path in paths]
    tasks, episodes, vectors = list(dict.fromkeys(instructions)), list[dict[str, Any]](), []
    size, total, pixels = None, 0, {_COLOR: list[Array](), _DEPTH: []}
    with TemporaryDirectory(dir=out.parent, prefix=".") as scratch:
        root = Path(scratch, out.name)
        for index, path in enumerate(tqdm(paths, "Exporting", unit="episode")):
            columns, own_size = _columns(path, fps)
            if own_size != (size := size or own_size):
                raise bad_input(f"The images of {path} differ in size. Export it by itself.")
            count, (chunk, file) = len(columns["action"]), divmod(index, _FILES_PER_CHUNK)
            vectors.append({name: np.array(columns[name]) for name in _VECTORS})
            for name, rows in pixels.items():
                rows.append(_some_pixels(columns[name][count // 2]))
            steps, task = np.arange(count), tasks.index(instructions[index])
            numbers = (steps, 0 * steps + index, total + steps, 0 * steps + task)
            columns |= dict(zip(_INDICES, numbers, strict=True))
            columns["timestamp"] = (steps / fps).astype(np.float32)
            _write(root / _DATA.format(chunk_index=chunk, file_index=file), pa.table(columns))
            episodes.append(
                {
                    "episode_index": index,
                    "tasks": [instructions[index]],
                    "length": count,
                    "data/chunk_index": chunk,
                    "data/file_index": file,
                    "dataset_from_index": total,
                    "dataset_to_index": (total := total + count),
                    "meta/episodes/chunk_index": 0,
                    "meta/episodes/file_index": 0,
                }
            )
        assert size
        meta = root / "meta"
        _write(meta / "episodes/chunk-000/file-000.parquet", pa.Table.from_pylist(episodes))
        pd.DataFrame({"task_index": range(len(tasks))}, tasks).to_parquet(meta / "tasks.parquet")
        totals = {"total_episodes": len(paths), "total_frames": total, "total_tasks": len(tasks)}
        stats = {name: _stats(np.vstack([v[name] for v in vectors])) for name in _VECTORS}
        stats |= {name: _stats(np.vstack(rows)[..., None, None]) for name, rows in pixels.items()}
        (meta / "info.json").write_text(json.dumps(_info(totals, fps, size), indent=2))
        (meta / "stats.json").write_text(json.dumps(stats, indent=2))
        root.rename(out)
    return {"episodes": len(paths), "frames": total, "left_out": list(map(str, failed))}


def _succeeded(path: Path) -> bool:
    (last,) = deque(read_events(path, shots=False), maxlen=1)
    return isinstance(last, Result) and last.code == Code.SUCCEEDED


def _some_pixels(png: dict[str, Any]) -> Array:
    """(N, channels); colour from 0 to 1, as LeRobot reads it."""
    image = np.atleast_3d(np.array(Image.open(io.BytesIO(png["bytes"]))))[::16, ::16]
    return np.asarray(image.reshape(-1, image.shape[2]) / (255 if image.shape[2] == 3 else 1))


def _columns(path: Path, fps: int) -> tuple[dict[str, Any], tuple[int, int]]:
    """At each tick, the latest reading and frame. The action is the pose at the next tick."""
    readings, shots, size = list[ArmReading](), [], (0, 0)
    for event in read_events(path):
        if isinstance(event, ArmReading):
            readings.append(event)
        elif isinstance(event, Shot):
            color, depth = event.frame.color, millimetres(event.frame.depth)
            shots.append((event.stamp, _png(color), _png(depth)))
            size = (depth.shape[0], depth.shape[1])
    ticks = np.empty(0)
    if readings and shots:
        ticks = np.arange(max(readings[0].stamp, shots[0][0]), readings[-1].stamp, 1 / fps)
    if len(ticks) < 2:
        raise bad_input(f"{path} holds no motion of the arm. Record with `teach` or `--record`.")
    arm = [readings[i] for i in _latest([each.stamp for each in readings], ticks)]
    seen = [shots[i] for i in _latest([each[0] for each in shots], ticks[:-1])]
    poses = [np.r_[each.base_from_tcp[:3, 3], quaternion_of(each.base_from_tcp)] for each in arm]
    for before, pose in itertools.pairwise(poses):
        pose[3:] *= np.copysign(1, before[3:] @ pose[3:])  # Its sign would jump as the hand turns.
    vectors = (
        [np.r_[each.joints, pose] for each, pose in zip(arm[:-1], poses, strict=False)],
        [each.wrench for each in arm[:-1]],
        poses[1:],
    )
    columns: dict[str, Any] = {
        name: list(np.array(rows, np.float32)) for name, rows in zip(_VECTORS, vectors, strict=True)
    }
    return columns | {_COLOR: [s[1] for s in seen], _DEPTH: [s[2] for s in seen]}, size


def _latest(stamps: list[float], ticks: Array) -> Array:
    return np.asarray(np.searchsorted(stamps, ticks + 1e-6) - 1)


def _png(pixels: Array) -> dict[str, Any]:
    data = io.BytesIO()
    Image.fromarray(pixels).save(data, "PNG", compress_level=1)
    return {"bytes": data.getvalue(), "path": ""}


def _write(path: Path, table: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(table, path)


def _stats(rows: Array) -> dict[str, Any]:
    each = {name: getattr(rows, name)(axis=0).tolist() for name in ("min", "max", "mean", "std")}
    return each | {"count": [len(rows)]}


def _info(totals: dict[str, int], fps: int, size: tuple[int, int]) -> dict[str, Any]:
    def feature(dtype: str, shape: Sequence[int], names: Sequence[str] | None = None) -> Any:
        return {"dtype": dtype, "shape": shape, "names": names}

    features = {name: feature("float32", [len(parts)], parts) for name, parts in _VECTORS.items()}
    for name, channels in ((_COLOR, 3), (_DEPTH, 1)):
        features[name] = feature("image", [*size, channels], ("height", "width", "channels"))
    features["timestamp"] = feature("float32", [1])
    features |= {name: feature("int64", [1]) for name in _INDICES}
    return {
        "codebase_version": "v3.0",
        "robot_type": "franka_fr3",
        **totals,
        "chunks_size": _FILES_PER_CHUNK,
        "data_files_size_in_mb": 100,
        "video_files_size_in_mb": 200,
        "fps": fps,
        "splits": {"train": f"0:{totals['total_episodes']}"},
        "data_path": _DATA,
        "video_path": None,
        "features": features,
    }
