"""Columns in memory, in the few types that the library reads. No value is interpreted here."""

from __future__ import annotations

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ._library import Array
from .errors import BadArgument


class Type(IntEnum):
    """The types of sheave_array_type."""

    DOUBLE, INT64, DATETIME, DURATION, UINT64, FLOAT, TEXT = range(7)


class Column(NamedTuple):
    name: str
    type: Type
    items: Array
    absent: Array | None = None
    storage: Array | None = None  # what the items of TEXT point into


_NUMBERS = {"b": (Type.INT64, "i8"), "i": (Type.INT64, "i8"), "u": (Type.UINT64, "u8"), "f": (Type.DOUBLE, "f8")}
_TIMES = {"M": (Type.DATETIME, "M8[ns]"), "m": (Type.DURATION, "m8[ns]")}


def _values_and_mask(values: Any) -> tuple[Array, Array | None]:
    if isinstance(values, np.ma.MaskedArray):
        return np.asarray(values), np.broadcast_to(values.mask, values.shape)
    if not hasattr(values, "isna"):
        array = np.asarray(values)
        # NumPy makes floats of a list of integers that has a NaN or a very large one in it.
        inexact = isinstance(values, list | tuple) and array.dtype.kind == "f" and (abs(array) > 2**53).any()
        return np.array(values, dtype=object) if inexact else array, None
    if isinstance(values.dtype, np.dtype) and values.dtype.kind != "O":
        return values.to_numpy(), None

    # A type of pandas's own, or objects.
    absent = np.asarray(values.isna())
    if values.dtype.kind in _TIMES:
        return values.to_numpy(dtype=_TIMES[values.dtype.kind][1]), absent
    if values.dtype.kind in _NUMBERS and hasattr(values.dtype, "numpy_dtype"):
        return values.to_numpy(dtype=values.dtype.numpy_dtype, na_value=0), absent
    return np.asarray(values.astype(object)), absent


def _times(name: str, array: Array) -> Array:
    exact = array.astype(_TIMES[array.dtype.kind][1], copy=False)
    if array.dtype != exact.dtype and not np.array_equal(exact.astype(array.dtype), array, equal_nan=True):
        raise BadArgument(f"the column {name} has times that 64 bits of nanoseconds cannot hold; check its unit")
    return exact


def _texts(name: str, array: Array, absent: Array | None) -> Column:
    encoded = array if array.dtype.kind == "S" else np.char.encode(array.astype(str), "utf-8", "replace")
    storage = np.ascontiguousarray(encoded.astype(f"S{encoded.dtype.itemsize + 1}"))
    addresses = np.arange(len(storage), dtype=np.intp) * storage.itemsize + storage.ctypes.data
    return Column(name, Type.TEXT, addresses, absent, storage)


def column(name: str, values: Any) -> Column:
    """An array, a list or a pandas Series. What has the right type already is not copied."""
    array, absent = _values_and_mask(values)
    if array.ndim != 1:
        raise BadArgument(f"the column {name} has the shape {array.shape}; give one value for each row")
    absent = None if absent is None else np.ascontiguousarray(absent, dtype=np.uint8)
    kind = array.dtype.kind
    if kind in _TIMES:
        return Column(name, _TIMES[kind][0], np.require(_times(name, array), requirements=("C", "A")), absent)
    if kind in _NUMBERS:
        type_, dtype = (Type.FLOAT, "f4") if kind == "f" and array.itemsize <= 4 else _NUMBERS[kind]
        return Column(name, type_, np.require(array, dtype, ("C", "A")), absent)
    return _texts(name, array, absent)


def frame_columns(frame: Any) -> list[Column]:
    """A DataFrame's columns. An index that has a name or holds times comes first, as it would in a CSV file."""
    unnamed = list(frame.columns) == list(range(frame.shape[1]))  # read with header=None
    names = [f"column_{i + 1}" if unnamed else str(label) for i, label in enumerate(frame.columns)]
    columns = [column(name, frame.iloc[:, i]) for i, name in enumerate(names)]
    index = frame.index
    if index.nlevels == 1 and (index.name is not None or index.dtype.kind in _TIMES):
        name = "t" if index.name is None else str(index.name)
        if name not in names:
            columns.insert(0, column(name, index.to_series()))
    return columns
