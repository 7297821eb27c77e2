"""Estimates the motion of wheels, lines and linkages from coarse encoder counts.

    result = sheave.run("model.yaml", "log.csv")
    result["chassis.vx"], result["chassis.vx_sd"], result.verdict

`run`, `simulate`, `check`, `fit` and `compare` work on whole logs, and an `Observer` on one sample at a time. All is in
SI units, and times are in seconds.
"""

from ._library import version as _version
from .crowfoot import Crowfoot, Rest
from .errors import BadArgument, BadInput, Error, EstimateFailed, FileError, SheaveWarning
from .model import Model
from .observer import Alarm, Estimate, Health, Observer, SensorHealth, Transition
from .results import Check, Comparison, Finding, Fit, Report, Result
from .rows import Rows, Run, Simulation
from .work import check, compare, fit, run, simulate

__version__ = _version()
__all__ = [
    "Alarm",
    "BadArgument",
    "BadInput",
    "Check",
    "Comparison",
    "Crowfoot",
    "Error",
    "Estimate",
    "EstimateFailed",
    "FileError",
    "Finding",
    "Fit",
    "Health",
    "Model",
    "Observer",
    "Report",
    "Rest",
    "Result",
    "Rows",
    "Run",
    "SensorHealth",
    "SheaveWarning",
    "Simulation",
    "Transition",
    "check",
    "compare",
    "fit",
    "run",
    "simulate",
]
