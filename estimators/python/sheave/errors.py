"""What Sheave raises. Each message says where the fault is and what to do, and names options as the command does."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .results import Result


class Error(Exception):
    """Any failure that Sheave reports. `result` holds what was found until then, where there is any."""

    result: Result | None = None


class BadInput(Error, ValueError):
    """A model, a log, a reading or a snapshot is wrong."""


class BadArgument(Error, ValueError):
    """The call is wrong."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class EstimateFailed(Error):
    """The motion cannot be followed. After work on whole logs, it has a `result`."""


class SheaveWarning(UserWarning):
    """Something that the command would warn of, such as a row that was skipped."""
