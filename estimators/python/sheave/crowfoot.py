"""The stateless crowfoot, which needs no model."""

from __future__ import annotations

from ctypes import byref
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._library import Array, Handle, Seconds, call, core, doubles, nanoseconds, whole
from ._structs import sheave_crowfoot_input, sheave_crowfoot_options, sheave_crowfoot_result
from .errors import BadArgument

_STARTS = ("first", "centroid")  # of sheave_crowfoot_start


class Rest(NamedTuple):
    """The collection point's position and velocity, and each line's tension and force."""

    position: Array
    velocity: Array
    tensions: Array
    forces: Array


class Crowfoot:
    """One to three lines from fastening points to a collection point, which rests where it is farthest along a force.

    The force in use is the mean of the last three accepted steps. `start` says what fills that history at first.
    """

    def __init__(self, lines: int, start: Literal["first", "centroid"] = "first") -> None:
        if start not in _STARTS:
            raise BadArgument(f"start cannot be {start!r}; give 'first' or 'centroid'")
        self._lines = whole("lines", lines, 1, 3)
        self._handle = Handle(core.sheave_crowfoot_free)
        options = sheave_crowfoot_options(start=_STARTS.index(start))
        call(core.sheave_crowfoot_create, self._lines, byref(options), self._handle.address)

    def _solve(
        self, function: object, force: ArrayLike, fastenings: ArrayLike, lengths: ArrayLike, *time: object
    ) -> Rest:
        rig, rest, n = sheave_crowfoot_input(), sheave_crowfoot_result(), self._lines
        np.ctypeslib.as_array(rig.force)[:] = doubles("force", force, (3,))
        np.ctypeslib.as_array(rig.fastenings)[:n] = doubles("fastenings", fastenings, (n, 3))
        np.ctypeslib.as_array(rig.lengths)[:n] = doubles("lengths", lengths, (n,))
        call(function, self._handle, *time, byref(rig), byref(rest))
        return Rest(
            np.array(rest.position), np.array(rest.velocity), np.array(rest.tensions)[:n], np.array(rest.forces)[:n]
        )

    def solve(self, force: ArrayLike, fastenings: ArrayLike, lengths: ArrayLike) -> Rest:
        """Finds the point for a trial, and remembers nothing. `force` counts only before the first accepted step."""
        return self._solve(core.sheave_crowfoot_solve, force, fastenings, lengths)

    def accept(self, time: Seconds, force: ArrayLike, fastenings: ArrayLike, lengths: ArrayLike) -> Rest:
        """Accepts a step: adds the force to the history, and then solves."""
        return self._solve(core.sheave_crowfoot_accept, force, fastenings, lengths, nanoseconds(time))

    def reset(self) -> None:
        """Returns to the moment of creation."""
        core.sheave_crowfoot_reset(self._handle)
