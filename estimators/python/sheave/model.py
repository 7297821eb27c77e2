"""A mechanism, as a model file describes it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from ctypes import byref, c_int
from enum import IntEnum
from functools import cached_property
from typing import Any, TypeAlias

from ._library import Handle, call, core, decode, encode, listed, texts
from ._structs import sheave_model_options

ModelLike: TypeAlias = "Model | str | os.PathLike[str] | Mapping[str, Any]"
Settings: TypeAlias = "Mapping[str, object] | None"


class List(IntEnum):
    """The lists of sheave_list."""

    INPUTS, SENSORS, PARAMETERS, QUANTITIES, COLUMNS, STATES, NOISE_LEVELS, TOLERANCES, ALARMS = range(9)


def _plain(value: Any) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a model cannot hold a {type(value).__name__}; give numbers, texts, lists and dicts")


def as_yaml(value: object, indent: int | None = None) -> str:
    """A value as a model file would write it. A text is taken to be that already."""
    return (
        value
        if isinstance(value, str)
        else json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False, default=_plain)
    )


class Model:
    """A model with its settings. Every call that takes one also takes a path, a text or a dict.

    `source` is a model file's path; its text, which has several lines; a dict of the same shape; or another Model.
    `settings` maps dotted paths to values, as `--set` does: {"sensors.*.sd": 0.01}. `columns` are the quantities to
    give in place of the usual ones, with * as a wildcard. `name` stands for a text or a dict in messages, and its
    `extends` is looked up beside that name. A mistake in the model is raised when it is first used.
    """

    name: str
    """The file's path, or what stands for it."""
    text: str | None
    """The model itself, unless it is read from the file."""
    _settings: list[str]
    _columns: list[str]

    def __init__(
        self,
        source: ModelLike,
        settings: Settings = None,
        columns: str | Iterable[str] | None = None,
        name: str = "model",
    ) -> None:
        self._settings, self._columns = [], []
        if isinstance(source, Model):
            self.name, self.text = source.name, source.text
            self._settings, self._columns = source._settings, source._columns
        elif isinstance(source, Mapping) or (isinstance(source, str) and ("\n" in source or source.startswith("{"))):
            self.name, self.text = name, as_yaml(source, indent=2)
        else:
            self.name, self.text = os.fsdecode(source), None
        self._settings = self._settings + [f"{path}={as_yaml(value)}" for path, value in dict(settings or {}).items()]
        self._columns = listed(columns) or self._columns

    def __repr__(self) -> str:
        return f"<sheave.Model {self.name}>"

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if key != "_handle"}

    @cached_property
    def _handle(self) -> Handle:
        handle = Handle(core.sheave_model_free)
        options = byref(sheave_model_options(settings=texts(self._settings), columns=texts(self._columns)))
        if self.text is None:
            call(core.sheave_model_load, encode(self.name), options, handle.address)
        else:
            call(core.sheave_model_parse, encode(self.text), encode(self.name), options, handle.address)
        return handle

    def _names(self, which: List) -> tuple[str, ...]:
        count = core.sheave_model_count(self._handle, which)
        return tuple(decode(core.sheave_model_name(self._handle, which, i)) for i in range(count))

    def _find(self, which: List, name: str) -> int:
        index = c_int()
        call(core.sheave_model_find, self._handle, which, encode(name), byref(index))
        return index.value

    @property
    def inputs(self) -> tuple[str, ...]:
        """What its expressions name as log.NAME."""
        return self._names(List.INPUTS)

    @property
    def sensors(self) -> tuple[str, ...]:
        """The names under sensors:."""
        return self._names(List.SENSORS)

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names under parameters:."""
        return self._names(List.PARAMETERS)

    @property
    def quantities(self) -> tuple[str, ...]:
        """All that can be estimated, such as "chassis.vx"."""
        return self._names(List.QUANTITIES)

    @property
    def columns(self) -> tuple[str, ...]:
        """The quantities that make up a row of results."""
        return self._names(List.COLUMNS)

    @property
    def states(self) -> tuple[str, ...]:
        """The entries of the filter's state, in order."""
        return self._names(List.STATES)

    @property
    def noise_levels(self) -> tuple[str, ...]:
        """The noise levels that an observer can set, by their dotted paths."""
        return self._names(List.NOISE_LEVELS)

    def unit(self, quantity: str) -> str:
        """A quantity's SI unit, such as "m/s"."""
        return decode(core.sheave_model_unit(self._handle, List.QUANTITIES, self._find(List.QUANTITIES, quantity)))

    def kind(self, quantity: str) -> str:
        """What a quantity means, such as "position" or "tension"."""
        kind = core.sheave_model_kind(self._handle, List.QUANTITIES, self._find(List.QUANTITIES, quantity))
        return decode(core.sheave_kind_text(kind))
