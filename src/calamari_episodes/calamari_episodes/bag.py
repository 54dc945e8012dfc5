"""Recordings on disk, as rosbag2 MCAP files."""

import contextlib
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from mcap.writer import MCAP0_MAGIC, Writer

from calamari_core import names
from calamari_core.errors import CalamariError, Code, bad_input
from calamari_episodes.episode import Episode, EpisodeInfo, Event, KeyFrame, Result
from calamari_episodes.messages import INFO, TYPES, Decoder, encode

FLUSH_PERIOD = 0.4  # s
_LARGEST_RECORD = 2**28  # bytes
_OF_A_SHOT = (names.CAMERA.color, names.CAMERA.depth, names.JOINT_STATES)


class Recorder:
    """Writes a new file as things happen. Whatever was flushed survives a kill or a full disk."""

    def __init__(self, path: Path, info: EpisodeInfo, stamp: float) -> None:
        try:
            self._file = path.open("xb")
        except FileExistsError:
            raise bad_input(f"{path} exists already. Choose another name.") from None
        self.path, self._writer, self._channels = path, Writer(self._file), dict[str, int]()
        self._stamp, self._flushed_at = stamp, -FLUSH_PERIOD
        self._writer.start(profile="ros2")
        self.add(info)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.abandon() if failure else self.close()

    def add(self, event: Event) -> None:
        self._stamp = getattr(event, "stamp", self._stamp)
        nanoseconds = round(self._stamp * 1e9)
        for topic, content in encode(event).items():
            kind = content.__msgtype__
            if topic not in self._channels:
                definition = TYPES.generate_msgdef(kind, ros_version=2)[0].encode()
                schema = self._writer.register_schema(kind, "ros2msg", definition)
                self._channels[topic] = self._writer.register_channel(topic, "cdr", schema)
            data = bytes(TYPES.serialize_cdr(content, kind))
            self._writer.add_message(self._channels[topic], nanoseconds, data, nanoseconds)
        self.flush_if_due()

    def flush_if_due(self) -> None:
        if time.monotonic() - self._flushed_at > FLUSH_PERIOD:
            self._writer.flush()
            self._flushed_at = time.monotonic()

    def close(self) -> None:
        with self._file:
            self._writer.finish()
            self._file.flush()
            os.fsync(self._file.fileno())

    def abandon(self) -> None:
        """Leave the file without its end, so that nothing takes it for whole."""
        with contextlib.suppress(OSError), self._file:
            self._writer.flush()


def write_events(path: Path, info: EpisodeInfo, events: Iterable[Event], stamp: float = 0) -> None:
    with Recorder(path, info, stamp) as recorder:
        for event in events:
            recorder.add(event)


def write_episode(path: Path, episode: Episode) -> None:
    events: list[Event] = [*episode.key_frames, Result(code=Code.SUCCEEDED)]
    write_events(path, episode.info, events, episode.key_frames[0].stamp)


def find_episodes(folder: Path) -> list[Path]:
    files = (file.relative_to(folder) for file in folder.rglob("*.mcap"))
    paths = sorted(folder / file for file in files if not str(file).startswith("."))
    if not paths:
        raise bad_input(f"{folder} holds no episodes. Make some with `calamari teach`.")
    return paths


def is_whole(path: Path) -> bool:
    path = _file_of(path)
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - len(MCAP0_MAGIC), len(MCAP0_MAGIC)))
        return file.read() == MCAP0_MAGIC


def read_info(path: Path, partial: bool = False) -> EpisodeInfo:
    info = next(read_events(path, partial=partial), None)
    if not isinstance(info, EpisodeInfo):
        raise bad_input(f"{path} is cut short before its first message. Record it again.")
    return info


def read_events(path: Path, shots: bool = True, partial: bool = False) -> Iterator[Event]:
    """One at a time, the info first. Only with `partial` may the file be cut short."""
    path = _file_of(path)
    whole = is_whole(path)
    if not (whole or partial):
        raise bad_input(
            f"{path} is cut short: its run was killed, the disk filled, or a copy failed. "
            "`calamari replay` shows what it holds; remove it from the folder to train."
        )
    decoder, has_info = Decoder(), False
    try:
        for topic, kind, record in _messages(path, whole):
            if not (has_info := has_info or topic == INFO):
                raise bad_input(
                    f"It does not begin with {INFO}. Convert it with `calamari import`."
                )
            if shots or topic not in _OF_A_SHOT:
                content = TYPES.deserialize_cdr(record.data, kind)
                if event := decoder.feed(topic, record.log_time / 1e9, content):
                    yield event
    except CalamariError as error:
        raise bad_input(f"Cannot read {path}. {error.message}") from None
    except Exception as error:  # A damaged file fails anywhere in the decoders.
        cause = f"it lacks {error}" if isinstance(error, KeyError) else repr(error)
        raise bad_input(f"{path} is damaged: {cause}. Remove it, or record it again.") from None


def read_episode(path: Path) -> Episode:
    keys = [event for event in read_events(path) if isinstance(event, KeyFrame)]
    if not keys:
        raise bad_input(f"{path} holds no scripted decisions. Make some with `calamari collect`.")
    return Episode(read_info(path), keys)


def _file_of(path: Path) -> Path:
    """Format 1 put the file in a rosbag2 folder."""
    if path.is_dir() and len(files := list(path.glob("*.mcap"))) == 1:
        path = files[0]
    if not path.is_file():
        raise bad_input(f"There is no recording {path}. Name one .mcap file.")
    with path.open("rb") as file:
        if file.read(len(MCAP0_MAGIC)) != MCAP0_MAGIC:
            raise bad_input(f"{path} is not an MCAP file. Convert a bag with `calamari import`.")
    return path


def _messages(path: Path, whole: bool) -> Iterator[tuple[str, str, Message]]:
    kinds, channels = dict[int, str](), dict[int, Channel]()
    # A file that was cut ends in a torn record, which may fail in any way.
    with path.open("rb") as file, contextlib.suppress(*(() if whole else (Exception,))):
        reader = StreamReader(file, validate_crcs=True, record_size_limit=_LARGEST_RECORD)
        for record in reader.records:
            if isinstance(record, Schema):
                kinds[record.id] = record.name
            elif isinstance(record, Channel):
                channels[record.id] = record
            elif isinstance(record, Message):
                channel = channels[record.channel_id]
                yield channel.topic, kinds[channel.schema_id], record
