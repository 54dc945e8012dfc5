"""Episodes on disk, as rosbag2 folders with MCAP storage."""

import json
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Final

from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, StoragePlugin, Writer

from calamari_core.errors import CalamariError, bad_input
from calamari_episodes.episode import FORMAT, Episode, EpisodeInfo
from calamari_episodes.messages import INFO, TYPES, decode, encode, message

_JAZZY_BAG_VERSION: Final = 9


def write_episode(path: Path, episode: Episode) -> None:
    """Write a new bag. It appears whole or not at all, and never replaces another."""
    if path.exists():
        raise bad_input(f"{path} exists already. Choose another folder or seed.")
    info = message("std_msgs/msg/String", data=episode.info.model_dump_json())
    records = [(episode.key_frames[0].stamp, {INFO: info})]
    records += [(key.stamp, encode(key)) for key in episode.key_frames]
    with TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        writer = Writer(
            Path(scratch, path.name), version=_JAZZY_BAG_VERSION, storage_plugin=StoragePlugin.MCAP
        )
        writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        connections = {}
        with writer:
            for stamp, messages in records:
                for topic, content in messages.items():
                    kind = content.__msgtype__
                    if topic not in connections:
                        connections[topic] = writer.add_connection(topic, kind, typestore=TYPES)
                    data = TYPES.serialize_cdr(content, kind)
                    writer.write(connections[topic], round(stamp * 1e9), data)
        writer.path.rename(path)


def find_episodes(folder: Path) -> list[Path]:
    files = (file.relative_to(folder) for file in folder.rglob("*.mcap"))
    paths = sorted(folder / file for file in files if not str(file).startswith("."))
    if not paths:
        raise bad_input(f"{folder} holds no episodes. Make some with `calamari collect`.")
    return paths


def read_episode(path: Path) -> Episode:
    """Read a bag's folder, or the MCAP file in it."""
    try:
        by_stamp: dict[int, dict[str, Any]] = defaultdict(dict)
        with Reader(path) as reader:
            for connection, stamp, data in reader.messages():
                by_stamp[stamp][connection.topic] = TYPES.deserialize_cdr(data, connection.msgtype)
        first = by_stamp[min(by_stamp, default=0)]
        values = json.loads(first[INFO].data)
        if values["format"] != FORMAT:
            raise bad_input(
                f"The episode {path} has format {values['format']}, and this release reads "
                f"format {FORMAT}. Upgrade Calamari."
            )
        info = EpisodeInfo.model_validate(values)
        stamps = sorted(by_stamp)
        return Episode(info, [decode(t / 1e9, by_stamp[t], info.instruction) for t in stamps])
    except CalamariError:
        raise
    except Exception as error:  # A damaged file fails anywhere in the decoders.
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise bad_input(
            f"{path} is not a whole Calamari episode ({cause}). Remove it, or collect it again."
        ) from None
