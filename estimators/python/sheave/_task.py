"""One call of the workbench: its sources, its thread, its progress and its outcome."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from ctypes import byref, c_bool
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

from . import _structs, bags
from ._arrays import Column, column, frame_columns
from ._library import Handle, attempt, call, decode, encode, texts, whole, workbench
from .errors import BadArgument, Error, SheaveWarning
from .model import Model
from .results import Result
from .rows import Rows

if TYPE_CHECKING:
    import pandas

PathLike: TypeAlias = "str | os.PathLike[str]"
LogLike: TypeAlias = "PathLike | pandas.DataFrame | Mapping[str, Any] | np.ndarray[Any, Any]"
ProgressLike: TypeAlias = "bool | Callable[[str, float], object]"
AnyResult = TypeVar("AnyResult", bound=Result)

_TRUTH = -1  # as a source's index


def _hdf5_has_locks() -> bool:
    answer = c_bool()
    return workbench.H5is_library_threadsafe(byref(answer)) >= 0 and answer.value


_TURN: Any = contextlib.nullcontext() if _hdf5_has_locks() else threading.Lock()


def _is_frame(log: object) -> bool:
    return hasattr(log, "iloc") and hasattr(log, "columns")


def _is_source(log: object) -> bool:
    return isinstance(log, str | os.PathLike | Mapping) or _is_frame(log)


def _columns_of(log: Any) -> list[Column]:
    if isinstance(log, Rows):
        return log._as_log()
    if _is_frame(log):
        return frame_columns(log)
    if isinstance(log, Mapping):
        return [column(str(name), values) for name, values in log.items()]
    if isinstance(log, np.ndarray) and log.dtype.names:
        return [column(name, log[name]) for name in log.dtype.names]
    raise TypeError(f"a log cannot be a {type(log).__name__}; give a path, a DataFrame or a dict of arrays")


class Bar:
    """A progress bar on standard error, in a terminal or a notebook. For quick work nothing shows."""

    def __init__(self) -> None:
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self.due = time.monotonic() + 0.5 if watched else float("inf")
        self.width = 0

    def __call__(self, stage: str, done: float) -> None:
        if time.monotonic() < self.due:
            return
        self.due = time.monotonic() + 0.1
        line = f"[{'#' * int(24 * done):24}] {done:4.0%}  {stage}" if 0 <= done <= 1 else stage
        print(f"\r{line:{self.width}}", end="", file=sys.stderr, flush=True)
        self.width = max(self.width, len(line))

    def clear(self) -> None:
        if self.width:
            print(f"\r{'':{self.width}}\r", end="", file=sys.stderr, flush=True)
        self.width = 0


class Task:
    """A sheave_task, with all that it points to."""

    def __init__(
        self,
        model: Model,
        progress: ProgressLike,
        output: PathLike | None = None,
        report: bool = False,
        jobs: int | None = None,
    ) -> None:
        self.model = model
        self.bar = Bar()
        self.show = self.bar if progress is True else progress
        self.columns: list[Column] = []
        self.struct = _structs.sheave_task(
            model=encode(model.name),
            model_text=None if model.text is None else encode(model.text),
            settings=texts(model._settings),
            columns=texts(model._columns),
            output=None if output is None else encode(output),
            report=report,
            jobs=0 if jobs is None else whole("jobs", jobs, 1, 4096),
        )

    # ---- Sources ----

    def headings(self, name: str | None, index: int = 0) -> list[str]:
        """What the model looks for in a log's source of that name, or with the index -1 in a truth."""
        found: list[str] = []
        source = _structs.sheave_source(path=b"log", name=None if name is None else encode(name))
        asked = _structs.sheave_task(logs=(_structs.sheave_source * 1)(source), log_count=1)
        asked.model, asked.model_text, asked.settings = self.struct.model, self.struct.model_text, self.struct.settings
        visit = _structs.Visit(lambda _, heading: found.append(decode(heading)))
        call(workbench.sheave_list_headings, byref(asked), index, visit, None)
        return list(dict.fromkeys(found))

    def source(self, log: Any, name: str | None = None, index: int = 0, alone: bool = True) -> _structs.sheave_source:
        source = _structs.sheave_source(name=None if name is None else encode(name))
        if isinstance(log, str | os.PathLike):
            source.path = encode(log)
            if not bags.is_bag(log):
                return source
            try:
                columns = bags._spill(log, self.headings(name, index), alone, self.show or None)
            finally:
                self.bar.clear()
        else:
            columns = _columns_of(log)
        if len({len(each.items) for each in columns}) != 1:
            lengths = ", ".join(f"{each.name} has {len(each.items)}" for each in columns) or "there are none"
            raise BadArgument(f"a log's columns must have one length, but {lengths}")
        self.columns += columns
        arrays = [
            _structs.sheave_array(
                name=encode(each.name),
                type=each.type,
                items=each.items.ctypes.data,
                absent=None if each.absent is None else each.absent.ctypes.data,
            )
            for each in columns
        ]
        source.arrays, source.array_count = (_structs.sheave_array * len(arrays))(*arrays), len(arrays)
        source.rows = len(columns[0].items)
        return source

    def _run_sources(self, log: Any) -> Iterator[_structs.sheave_source]:
        if not isinstance(log, Mapping) or not log or not all(map(_is_source, log.values())):
            yield self.source(log)
            return
        for i, (name, part) in enumerate(log.items()):
            source = self.source(part, name, alone=len(log) == 1)
            source.joins = i > 0
            yield source

    def add_logs(self, logs: Any, truth: Any = None) -> None:
        """None, the log of one run, or a list of such."""
        runs = [] if logs is None else logs if isinstance(logs, list | tuple) else [logs]
        sources = [source for log in runs for source in self._run_sources(log)]
        self.struct.logs, self.struct.log_count = (_structs.sheave_source * len(sources))(*sources), len(sources)
        if truth is not None:
            self.struct.truth = (_structs.sheave_source * 1)(self.source(truth, index=_TRUTH))

    # ---- The work ----

    def _wait(self, work: Callable[[], None]) -> None:
        """The library works on a thread of its own, since only the main one can take Ctrl-C."""
        latest: list[tuple[str, float]] = []
        cancelled, ended = threading.Event(), threading.Event()

        def note(_: object, stage: bytes, done: float) -> bool:
            latest[:] = [(decode(stage), done)]
            return not cancelled.is_set()

        def work_in_turn() -> None:
            try:
                with _TURN:
                    work()
            finally:
                ended.set()

        self.struct.progress = _structs.Progress(note)
        try:
            threading.Thread(target=work_in_turn, name="sheave", daemon=True).start()
            while not ended.wait(0.1):
                if latest and self.show:
                    self.show(*latest[0])
        except BaseException:
            cancelled.set()
            ended.wait(5)  # so that its files are in order; a wait for a pipe would never end
            raise
        finally:
            self.bar.clear()

    def perform(self, function: Any, options: _structs.Sized, kind: type[AnyResult]) -> AnyResult:
        handle = Handle(workbench.sheave_result_free)
        failures: list[Exception | None] = []
        messages: list[bytes] = []
        self.struct.warn = _structs.Visit(lambda _, message: messages.append(message))
        self._wait(lambda: failures.append(attempt(function, byref(self.struct), byref(options), handle.address)))
        for message in messages:
            warnings.warn(decode(message), SheaveWarning, stacklevel=3)
        failure = failures[0]
        if failure is None:
            return kind(handle, self.model)
        if isinstance(failure, Error) and handle:
            failure.result = kind(handle, self.model)
        raise failure
