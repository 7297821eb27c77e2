"""ROS bags as logs, through the library rosbags: ROS 1, and ROS 2 as .db3 or MCAP.

A heading is a topic and the path of a field, such as /imu.angular_velocity.z. An entry of an array goes by its number
from 0, or by its name where the message has a list `name`: /joint_states.position.left_wheel. The time's heading is `t`
for each message's header, or its recording where it has no header; `header` or `recorder` take just the one.
"""

from __future__ import annotations

import array
import contextlib
import dataclasses
import difflib
import heapq
import itertools
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ._arrays import Column, Type
from ._display import optional
from .errors import BadInput, Error

__all__ = ["Topic", "is_bag", "topics"]

_Row: TypeAlias = "tuple[int, dict[str, int | float]]"  # nanoseconds, and the value under each heading that has one
_CLOCKS = ("t", "header", "recorder")
_SAME_CLOCK = 10**9  # a header's stamp further than this from its recording is on another clock
_LONGEST_LISTED = 12  # entries of an array
_BLOCK_ROWS = 8192


class Topic(NamedTuple):
    """A topic, its message type, its number of messages, and the headings that its first message offers."""

    name: str
    type: str
    messages: int
    headings: list[str]


def is_bag(path: str | os.PathLike[str]) -> bool:
    """Whether the path names a bag: a .bag, .db3 or .mcap file, or the folder of a ROS 2 recording."""
    return Path(path).suffix in (".bag", ".db3", ".mcap") or (Path(path) / "metadata.yaml").is_file()


# ---- Reading ----


@contextlib.contextmanager
def _blamed_on(path: str | os.PathLike[str]) -> Iterator[None]:
    """A damaged bag raises whatever its readers and decompressors stumble on."""
    try:
        yield
    except (Error, ImportError, MemoryError):
        raise
    except Exception as error:
        problem = str(error).rstrip(".") or type(error).__name__
        raise BadInput(
            f"{path}: cannot read this bag: {problem}; if its recording was cut short, reindex it"
        ) from error


@contextlib.contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[Any]:
    if not os.path.exists(path):
        raise BadInput(f"{path}: there is no such bag; check the path")
    typesys = optional("rosbags.typesys")
    usual_types = typesys.get_typestore(typesys.Stores.LATEST)  # older ROS 2 bags hold no definitions
    with optional("rosbags.highlevel").AnyReader([Path(path)], default_typestore=usual_types) as reader:
        # With an index to go by, rosbags 0.11 drops MCAP's channel 0. Without one it reads the whole file.
        storage = getattr(reader.readers[0], "storage", None)
        for file in getattr(storage, "storages", [storage]):
            if 0 in getattr(file, "channels", ()):
                file.chunks = []
        yield reader


def _absolute(topic: str) -> str:
    return "/" + topic.lstrip("/")


def _connections(reader: Any) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for connection in reader.connections:
        found.setdefault(_absolute(connection.topic), []).append(connection)
    return found


# ---- Fields ----


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | np.number | np.bool_)


def _members(message: Any) -> list[str]:
    fields = dataclasses.fields(message) if dataclasses.is_dataclass(message) else ()
    return [field.name for field in fields if field.default is dataclasses.MISSING]  # a constant has a default


def _entry_names(holder: object) -> list[str] | None:
    names = getattr(holder, "name", None)
    return names if isinstance(names, list) else None


def _fields(value: Any, path: str, names: list[str] | None = None) -> Iterator[str]:
    """The path of every number in a message."""
    if _is_number(value):
        yield path
    elif isinstance(value, list | np.ndarray):
        for label, entry in zip(names or range(_LONGEST_LISTED), value, strict=False):
            yield from _fields(entry, f"{path}.{label}")
    else:
        for member in _members(value):
            if member != "header":
                yield from _fields(getattr(value, member), f"{path}.{member}", _entry_names(value))


def _entry_at(entries: Any, path: str, names: list[str] | None) -> tuple[Any, str]:
    """The entry that a path begins with, or None, and the rest of the path. A name may have dots in it."""
    named = [name for name in names or () if path == name or path.startswith(f"{name}.")]
    label = max(named, key=len, default=path.partition(".")[0])
    index = names.index(label) if names and named else int(label) if label.isdecimal() else len(entries)
    return entries[index] if index < len(entries) else None, path[len(label) + 1 :]


def _value_at(message: Any, path: str) -> int | float | None:
    """None where this message has no such number, as when it tells of other joints."""
    value, names = message, None
    while path and value is not None:
        if isinstance(value, list | np.ndarray):
            value, path = _entry_at(value, path, names)
        else:
            member, _, path = path.partition(".")
            value, names = getattr(value, member, None), _entry_names(value)
    return None if not _is_number(value) else float(value) if isinstance(value, float | np.floating) else int(value)


def topics(path: str | os.PathLike[str]) -> list[Topic]:
    """What a bag holds."""
    found = []
    with _blamed_on(path), _opened(path) as reader:
        for name, connections in sorted(_connections(reader).items()):
            headings: list[str] = []
            for connection, _, raw in itertools.islice(reader.messages(connections), 1):
                with contextlib.suppress(KeyError):  # its type is not defined
                    headings = list(_fields(reader.deserialize(raw, connection.msgtype), name))
            found.append(Topic(name, connections[0].msgtype, sum(each.msgcount for each in connections), headings))
    return found


# ---- Rows ----


def _nearest(wrong: str, known: Sequence[str]) -> str:
    close = difflib.get_close_matches(wrong, known, 1, 0.7)
    return f"did you mean {close[0]}?" if close else "`sheave-bag list` shows what it holds"


class _Selection:
    """The numbers of a bag that a model's headings ask for. Unless the bag is `alone`, it may lack some topics."""

    def __init__(self, path: str | os.PathLike[str], headings: Sequence[str], alone: bool) -> None:
        self.path, self.alone = path, alone
        self.clock = next((heading for heading in headings if heading in _CLOCKS), "")
        self.headings = [heading for heading in headings if heading.startswith("/")]
        self.done = 0.0
        self._timed_by_recorder = self._on_other_clock = ""  # a topic of each kind
        if not self.headings:
            raise BadInput(f"{path}: the model names no topic; under log.columns, give what `sheave-bag list` shows")
        if not self.clock:
            raise BadInput(
                f"{path}: a bag has its own stamps; leave out log.time, or make its column header or recorder"
            )

    def _stamp(self, topic: str, message: Any, recorded: int) -> int:
        header = getattr(getattr(message, "header", None), "stamp", None)
        stamp = None if header is None else int(header.sec) * 10**9 + int(header.nanosec)
        if self.clock == "recorder":
            return recorded
        if stamp is None and self.clock == "header":
            raise BadInput(f"{self.path}: {topic} has no header; set log.time.column to recorder")
        if stamp == 0 and recorded > 10**17:  # simulated time does begin at 0
            raise BadInput(f"{self.path}: a header of {topic} has no stamp; set log.time.column to recorder")
        if stamp is None:
            self._timed_by_recorder = topic
        elif abs(stamp - recorded) > _SAME_CLOCK:
            self._on_other_clock = topic
        if self._timed_by_recorder and self._on_other_clock:
            raise BadInput(
                f"{self.path}: {self._timed_by_recorder} has no header, and the stamps of {self._on_other_clock} "
                "are not on the recorder's clock; set log.time.column to recorder"
            )
        return recorded if stamp is None else stamp

    def _topic_rows(self, reader: Any, topic: str) -> Iterator[_Row]:
        paths = {heading: heading.partition(".")[2] for heading in self.headings if heading.partition(".")[0] == topic}
        connections, unseen, count, message = _connections(reader)[topic], set(paths), 0, None
        start, span = reader.start_time, max(reader.duration, 1)
        for connection, recorded, raw in reader.messages(connections):
            count, self.done = count + 1, (recorded - start) / span
            message = reader.deserialize(raw, connection.msgtype)
            values = {
                heading: value for heading, path in paths.items() if (value := _value_at(message, path)) is not None
            }
            unseen.difference_update(values)
            if values:
                yield self._stamp(topic, message, recorded), values
        if count < sum(connection.msgcount for connection in connections):
            raise BadInput(f"{self.path}: only {count} of the messages of {topic} can be read; reindex the bag")
        for heading in sorted(unseen):
            raise BadInput(
                f"{self.path}: no message has a number {heading}; {_nearest(heading, list(_fields(message, topic)))}"
            )

    def rows(self) -> Iterator[_Row]:
        """In order of their stamps. Each topic is read on its own, so that none waits in memory for a slower one."""
        with _blamed_on(self.path), contextlib.ExitStack() as stack:
            first = stack.enter_context(_opened(self.path))
            held = list(_connections(first))
            wanted = list(dict.fromkeys(heading.partition(".")[0] for heading in self.headings))
            present = [topic for topic in wanted if topic in held]
            for topic in wanted:
                if topic not in held and (self.alone or not present):
                    raise BadInput(f"{self.path}: there is no topic {topic}; {_nearest(topic, held)}")
            # A ROS 2 reader may keep its place in the file, and a ROS 1 reader holds a large index.
            readers = [stack.enter_context(_opened(self.path)) if first.is2 else first for _ in present]
            yield from heapq.merge(*map(self._topic_rows, readers, present), key=lambda row: row[0])


# ---- Columns ----


class _Spill:
    """A column that grows in unnamed files."""

    def __init__(self, name: str, type_: Type, stack: contextlib.ExitStack) -> None:
        self.name, self.type = name, type_
        self.items, self.absent = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))

    def extend(self, values: Sequence[int | float | None]) -> None:
        present = [value for value in values if value is not None]
        if any(isinstance(value, float) for value in present):
            self.type = Type.DOUBLE
        elif any(value >= 2**63 for value in present):
            self.type = Type.UINT64
        # A field has one type, and zero has the same bits in all of them.
        code = {Type.DOUBLE: "d", Type.UINT64: "Q"}.get(self.type, "q")
        self.items.write(array.array(code, [0 if value is None else value for value in values]).tobytes())
        self.absent.write(bytes(value is None for value in values))

    def column(self) -> Column:
        self.items.flush()
        self.absent.flush()
        return Column(self.name, self.type, np.memmap(self.items, np.int64, "r"), np.memmap(self.absent, np.uint8, "r"))


def _spill(
    path: str | os.PathLike[str], headings: Sequence[str], alone: bool, show: Callable[[str, float], object] | None
) -> list[Column]:
    """The bag's columns as arrays on disk, since a fit reads them many times and a bag is slow to read."""
    selection = _Selection(path, headings, alone)
    with contextlib.ExitStack() as stack:
        clock = _Spill(selection.clock, Type.DURATION, stack)
        spills = [_Spill(heading, Type.INT64, stack) for heading in selection.headings]
        rows, seen = selection.rows(), set[str]()
        while block := list(itertools.islice(rows, _BLOCK_ROWS)):
            clock.extend([stamp for stamp, _ in block])
            seen.update(*(values for _, values in block))
            for spill in spills:
                spill.extend([values.get(spill.name) for _, values in block])
            if show:
                show("reading the bag", selection.done)
        columns = [clock.column(), *(spill.column() for spill in spills if spill.name in seen)]
    return columns
