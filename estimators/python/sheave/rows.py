"""Results that have a row for each moment."""

from __future__ import annotations

import ctypes
import fnmatch
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _display
from ._arrays import Column, column
from ._library import Array, Handle, call, decode, workbench
from ._structs import sheave_rows
from .errors import BadArgument
from .model import Model
from .results import Result

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas

_MOST_PLOTS = 12  # unless they are asked for by name
_MOST_BAND_POINTS = 4000


def _view(handle: Handle, address: int | None, dtype: str, *shape: int) -> Array:
    """An array over the result's own memory, which it keeps alive."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    if not address or not size:
        return np.empty(shape, dtype)
    memory: Any = (ctypes.c_char * size).from_address(address)
    memory.owner = handle
    return np.frombuffer(memory, dtype).reshape(shape)


class Rows(Result, Mapping[str, Array]):
    """A result that maps each column's name to an array, from "t" in seconds on. It serves as a log or a truth too."""

    units: dict[str, str]
    """Each column's SI unit."""
    times: Array
    """The rows' exact times: datetime64 in UTC if the log's stamps were dates or epoch times, or else timedelta64."""

    def __init__(self, handle: Handle, model: Model) -> None:
        super().__init__(handle, model)
        rows = sheave_rows()
        call(workbench.sheave_result_rows, handle, ctypes.byref(rows))
        names = [decode(name) for name in rows.names[: rows.columns]]
        times = _view(handle, rows.times, "i8", rows.count)
        values = _view(handle, rows.values, "f8", rows.count, rows.columns)
        self.units = {"t": "s"} | dict(zip(names, map(decode, rows.units[: rows.columns]), strict=True))
        self.times = (times + rows.origin).view("M8[ns]") if rows.origin else times.view("m8[ns]")
        self._arrays: dict[str, Array] = {"t": times / 1e9} | dict(zip(names, values.T, strict=True))
        for i in np.flatnonzero(_view(handle, rows.is_count, "?", rows.columns)):
            counts, absent = _view(handle, rows.counts, "i8", *values.shape)[:, i], np.isnan(values[:, i])
            self._arrays[names[i]] = np.ma.MaskedArray(counts, absent) if absent.any() else counts  # type: ignore[no-untyped-call]
        if not rows.names:  # they went to a file
            self._arrays, self.units = {}, {}
        self._states = tuple(decode(name) for name in rows.state_names[: rows.states])
        self._covariances = _view(handle, rows.covariances, "f8", rows.count, rows.states, rows.states)

    def __getitem__(self, name: str) -> Array:
        if not self._arrays:
            raise KeyError("no rows were kept; read them from the output")
        if name not in self._arrays:
            known = ", ".join(self._without_sds())
            raise KeyError(f"there is no column {name!r}; ask for it with columns=, or use one of: {known}")
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    __eq__ = object.__eq__  # a Mapping's would compare arrays
    __hash__ = object.__hash__

    def _as_log(self) -> list[Column]:
        # The mark says that the names and units are the model's own, whatever its log: section says.
        arrays = self._arrays | {"t": self.times, "sheave_format": np.ones(len(self.times), np.int64)}
        return [column(name, array) for name, array in arrays.items()]

    def to_pandas(self) -> pandas.DataFrame:
        """A DataFrame of the columns, with their units in attrs["units"]."""
        pandas = _display.optional("pandas")
        frame = pandas.DataFrame(
            {
                name: pandas.arrays.IntegerArray(np.array(array.data), array.mask)
                if isinstance(array, np.ma.MaskedArray)
                else array
                for name, array in self._arrays.items()
            }
        )
        frame.attrs["units"] = dict(self.units)
        return frame

    def _without_sds(self) -> list[str]:
        return [name for name in self if not (name.endswith("_sd") and name[:-3] in self._arrays)]

    def _plotted(self, patterns: tuple[str, ...]) -> list[str]:
        names = [name for name in self._without_sds() if name != "t"]
        if not names:
            raise BadArgument("there are no rows to plot; they went to the output")
        chosen = [name for pattern in patterns for name in fnmatch.filter(names, pattern) or [pattern]]
        return list(dict.fromkeys(chosen)) or names[:_MOST_PLOTS]

    def plot(self, *names: str, sds: float = 2, truth: Any = None) -> matplotlib.figure.Figure:
        """Draws columns against time, each in a band of `sds` standard deviations, and gives the matplotlib figure.

        A name may have * as a wildcard; with none, the first 12 columns are drawn. `truth` is a simulation, a DataFrame
        or a dict of arrays with the same names and the same "t".
        """
        chosen = {name: self[name] for name in self._plotted(names)}
        pyplot = _display.optional("matplotlib.pyplot")
        size = (9, 0.6 + 1.7 * len(chosen))
        figure, axes = pyplot.subplots(len(chosen), sharex=True, squeeze=False, figsize=size, layout="constrained")
        for (name, values), plot in zip(chosen.items(), axes[:, 0], strict=True):
            plot.plot(self["t"], values, linewidth=1, label="estimate")
            if f"{name}_sd" in self._arrays:
                band = _envelope(self["t"], values, sds * self[f"{name}_sd"])
                plot.fill_between(*band, alpha=0.25, linewidth=0, label=f"±{sds:g} sd")
            if truth is not None and name in truth:
                plot.plot(truth["t"], truth[name], "k--", linewidth=0.8, label="truth")
            plot.set_ylabel(f"{name} ({self.units[name]})" if self.units[name] else name, parse_math=False)
        axes[-1, 0].set_xlabel("t (s)")
        if len(axes[0, 0].get_legend_handles_labels()[1]) > 1:
            axes[0, 0].legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, fontsize="small", ncols=3)
        return figure

    def _closing(self) -> list[str]:
        size = f"{len(self.times)} rows of {len(self)} columns" if self._arrays else "No rows were kept."
        return [size, *super()._closing()]


def _envelope(t: Array, values: Array, reach: Array) -> tuple[Array, Array, Array]:
    """A band with few enough points to draw, which is nowhere narrower than the true one."""
    if len(t) <= _MOST_BAND_POINTS:
        return t, values - reach, values + reach
    starts = np.linspace(0, len(t), _MOST_BAND_POINTS // 2, endpoint=False).astype(int)
    edges = np.column_stack([t[starts], t[np.append(starts[1:], len(t)) - 1]]).ravel()
    return (
        edges,
        np.minimum.reduceat(values - reach, starts).repeat(2),
        np.maximum.reduceat(values + reach, starts).repeat(2),
    )


class Run(Rows):
    """The estimate from one log. Each quantity is a column, and its standard deviation the column NAME_sd."""

    @property
    def states(self) -> tuple[str, ...]:
        """The names of the states in `covariance`."""
        return self._states

    @property
    def covariance(self) -> Array:
        """The state's covariance at each row, if the run was asked for it."""
        if not self._states:
            raise BadArgument("the covariance was not kept; give covariance=True to run")
        return self._covariances

    @property
    def alarms(self) -> list[dict[str, Any]]:
        """What each of the model's alarms did, as the summary tells it."""
        return list(self.summary["runs"][0].get("alarms", []))

    def _tables(self) -> Iterator[_display.Table]:
        return _display.tables_in(self.summary["runs"][0])


class Simulation(Rows):
    """The inputs, the sensors' readings and the true quantities. Counts are integers, masked where there is none."""

    def to_pandas(self) -> pandas.DataFrame:
        """A DataFrame that serves as a log too: like a simulated file, it has the column sheave_format."""
        frame = super().to_pandas()
        frame["sheave_format"] = 1
        return frame

    def _tables(self) -> Iterator[_display.Table]:
        ends = [(name, array) for name, array in self.items() if len(array)]
        rows = [{"name": name, "unit": self.units[name], "first": a[0], "last": a[-1]} for name, a in ends]
        yield _display.table("columns", rows)

    def _closing(self) -> list[str]:
        return super()._closing()[:1]  # nothing was judged
