"""Loads the two C libraries, and carries values and errors across."""

from __future__ import annotations

import ctypes
import datetime
import math
import operator
import os
import weakref
from collections.abc import Iterable
from ctypes import byref, c_char_p, c_int64, c_void_p
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._structs import sheave_error
from .errors import BadArgument, BadInput, Error, EstimateFailed, FileError

Array: TypeAlias = NDArray[Any]
Seconds: TypeAlias = "float | Fraction | Decimal | datetime.timedelta | np.timedelta64"

_FAILURES = {1: BadInput, 2: BadArgument, 3: EstimateFailed, 4: MemoryError, 5: FileError}  # by sheave_status


def _load(kind: type[ctypes.CDLL], name: str) -> ctypes.CDLL:
    folder = Path(__file__).parent / "libraries"
    if not (folder / name).exists():
        raise ImportError("this is Sheave's source; install it with `pip install .` in the project's root")
    try:
        return kind(str(folder / name))
    except OSError as error:
        packages = (folder / "packages.txt").read_text().strip()
        raise ImportError(f"{error}; on Debian, install it with: sudo apt install {packages}") from None


# libsheave's calls are short and keep the interpreter lock, so that no two threads are ever in one observer.
core = _load(ctypes.PyDLL, "libsheave.so")
workbench = _load(ctypes.CDLL, "libsheave-workbench.so")

for _name in ("version", "model_name", "model_unit", "kind_text", "severity_text", "alarm_state_text", "doubt_text"):
    getattr(core, f"sheave_{_name}").restype = c_char_p
core.sheave_observer_ready.restype = ctypes.c_bool
core.sheave_observer_snapshot_size.restype = ctypes.c_size_t
workbench.sheave_result_document.restype = c_char_p


def version() -> str:
    return decode(core.sheave_version())


def attempt(function: Any, *arguments: object) -> Exception | None:
    """Calls a function whose last argument is a sheave_error, and gives the exception for its failure."""
    error = sheave_error()
    status = function(*arguments, byref(error))
    return _FAILURES.get(status, Error)(decode(error.message)) if status else None


def call(function: Any, *arguments: object) -> None:
    if failure := attempt(function, *arguments):
        raise failure


class Handle:
    """Owns a C object, which is freed when the last reference goes, and before what it `needs`."""

    def __init__(self, free: Any, needs: Handle | None = None) -> None:
        self._as_parameter_ = c_void_p()
        weakref.finalize(self, _release, free, self._as_parameter_, needs).atexit = False

    @property
    def address(self) -> object:
        """For the call that makes the object."""
        return byref(self._as_parameter_)

    def __bool__(self) -> bool:
        return bool(self._as_parameter_)

    def __reduce__(self) -> str:
        raise TypeError("this object lives in the C library, and cannot be pickled or copied")


def _release(free: Any, pointer: c_void_p, _needs: Handle | None) -> None:
    free(pointer)


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def encode(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise BadArgument(f"{str(text)[:60]!r} holds a zero character; remove it")
    return encoded


def listed(items: str | Iterable[str] | None) -> list[str]:
    return [] if items is None else [items] if isinstance(items, str) else list(items)


def texts(items: str | Iterable[str] | None) -> Any:
    """A list that NULL ends, or NULL itself for none."""
    encoded = [encode(item) for item in listed(items)]
    return (c_char_p * (len(encoded) + 1))(*encoded) if encoded else None


def whole(name: str, value: int, least: int, most: int = 2**63 - 1) -> int:
    """Checks the range, since ctypes would wrap a number that does not fit."""
    if not least <= operator.index(value) <= most:
        raise BadArgument(f"{name} cannot be {value}; give a whole number from {least} to {most}")
    return operator.index(value)


def nanoseconds(time: Seconds) -> c_int64:
    if isinstance(time, datetime.timedelta):
        time = getattr(time, "asm8", np.timedelta64(time))  # pandas's own have nanoseconds
    if isinstance(time, np.timedelta64):
        exact = not np.isnat(time) and abs(time / np.timedelta64(1, "s")) < 4e9
        time = Fraction(int(time.astype("m8[ns]").astype(np.int64)), 10**9) if exact else math.nan
    if not abs(float(time)) < 4e9:
        raise BadArgument(f"{time} is not a time; give seconds, fewer than 4e9")
    return c_int64(round(Fraction(time if isinstance(time, Fraction | Decimal) else float(time)) * 10**9))


def optional_time(time: Seconds | None) -> Any:
    return None if time is None else ctypes.pointer(nanoseconds(time))


def doubles(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Array:
    array = np.array(values, dtype=np.float64, order="C")
    if array.shape != shape:
        raise BadArgument(f"{name} has the shape {array.shape}; give {shape}")
    return array


def pointer(array: Array | None) -> object:
    """Keeps the array alive as long as itself."""
    return None if array is None else array.ctypes.data_as(c_void_p)
