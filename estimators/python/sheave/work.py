"""Work on whole logs: what the commands of the same names do.

A model is a path, a text, a dict or a `Model`, and `settings` changes its keys as `--set` does. A log is a path, which
may be a ROS bag's; a DataFrame; a dict of arrays; or a dict that names several of these, to be merged by time. The
model's log: section applies to each alike.

`output` is a file to write, as with `-o`. `report` asks for the HTML page. `progress` is True for a bar, False for
none, or a function that is given the stage and the share of it that is done. The work releases the interpreter lock,
and stops on Ctrl-C.
"""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from . import _structs
from ._library import Seconds, optional_time, texts, whole, workbench
from ._task import LogLike, PathLike, ProgressLike, Task
from .errors import BadArgument
from .model import Model, ModelLike, Settings, as_yaml
from .results import Check, Comparison, Fit
from .rows import Run, Simulation

Names: TypeAlias = "str | Iterable[str] | None"


def _without_columns(model: ModelLike, settings: Settings) -> Model:
    plain = Model(model, settings)
    plain._columns = []
    return plain


def run(
    model: ModelLike,
    log: LogLike,
    *,
    smooth: bool = False,
    truth: LogLike | None = None,
    columns: Names = None,
    settings: Settings = None,
    start: Seconds | None = None,
    stop: Seconds | None = None,
    every: int = 1,
    covariance: bool = False,
    restart: bool = False,
    output: PathLike | None = None,
    report: bool = False,
    jobs: int | None = None,
    progress: ProgressLike = True,
) -> Run:
    """Estimates the motion from a log.

    `smooth` uses later readings too. `truth` is a log of true values to score against. `columns` are the quantities to
    give in place of the usual ones. Only each `every`th row from `start` to `stop` is given. `covariance` keeps that of
    the state. With `restart`, an estimate that fails starts again. Rows that go to an `output` are not kept in memory.
    `jobs` is the number of threads, by default one for each processor.
    """
    task = Task(Model(model, settings, columns), progress, output, report, jobs)
    options = _structs.sheave_run_options(
        smooth=smooth,
        covariance=covariance,
        restart=restart,
        every=whole("every", every, 1),
        from_=optional_time(start),
        to=optional_time(stop),
    )
    task.add_logs(log, truth)
    return task.perform(workbench.sheave_run, options, Run)


def simulate(
    model: ModelLike,
    log: LogLike | None = None,
    *,
    duration: Seconds | None = None,
    step: Seconds | None = None,
    seed: int = 1,
    log_only: bool = False,
    columns: Names = None,
    settings: Settings = None,
    output: PathLike | None = None,
    progress: ProgressLike = True,
) -> Simulation:
    """Moves the true mechanism for `duration`, or with the inputs of a log. The result serves as a log and as a truth.

    Rows come each `step`: by default at the log's stamps, or every 10 ms. `log_only` leaves out the true quantities.
    """
    task = Task(Model(model, settings, columns), progress, output)
    options = _structs.sheave_simulate_options(
        duration=optional_time(duration), step=optional_time(step), seed=whole("seed", seed, 0), log_only=log_only
    )
    task.add_logs(log)
    return task.perform(workbench.sheave_simulate, options, Simulation)


def check(
    model: ModelLike,
    log: LogLike | None = None,
    *,
    duration: Seconds | None = None,
    sweep: Mapping[str, tuple[float, float]] | None = None,
    settings: Settings = None,
    report: bool = False,
    jobs: int | None = None,
    progress: ProgressLike = True,
) -> Check:
    """Says what a model is and what its sensors cannot see; with a log, also what is wrong where the two disagree.

    `duration` is how much motion to look at. `sweep` maps one or two dotted paths to ranges, in which it finds
    where the start is stable. `jobs` is the number of threads, by default one for each processor.

    With `report`, the BadInput of a mechanism that cannot be assembled has a `result`, whose page shows why.
    """
    task = Task(_without_columns(model, settings), progress, report=report, jobs=jobs)
    sweeps = [f"{path}={as_yaml(low)}:{as_yaml(high)}" for path, (low, high) in (sweep or {}).items()]
    options = _structs.sheave_check_options(duration=optional_time(duration), sweeps=texts(sweeps))
    task.add_logs(log)
    return task.perform(workbench.sheave_check, options, Check)


def fit(
    model: ModelLike,
    logs: LogLike | Sequence[LogLike],
    *,
    noise: bool = False,
    truth: LogLike | None = None,
    settings: Settings = None,
    output: PathLike | None = None,
    report: bool = False,
    jobs: int | None = None,
    progress: ProgressLike = True,
) -> Fit:
    """Calibrates every parameter that has an sd, over one log or a list of them. With `noise`, tunes the noise instead.

    It fits to the values in a `truth` too. The result's `model` is the fitted one, and `output` saves it as a file.
    """
    task = Task(_without_columns(model, settings), progress, output, report, jobs)
    task.add_logs(logs, truth)
    return task.perform(workbench.sheave_fit, _structs.sheave_fit_options(noise=noise), Fit)


def _seeds(seeds: int | range | None) -> tuple[int, int]:
    """The first, and how many."""
    if seeds is None:
        return 0, 0
    if not isinstance(seeds, range):
        return 1, whole("seeds", seeds, 1, 2**31 - 1)
    if seeds.step != 1:
        raise BadArgument(f"seeds cannot be {seeds}; give consecutive ones")
    return whole("the first seed", seeds.start, 0), whole("the number of seeds", len(seeds), 1, 2**31 - 1)


def compare(
    model: ModelLike,
    log: LogLike | None = None,
    *,
    truth: LogLike | None = None,
    rivals: Mapping[str, LogLike] | None = None,
    formulations: Names = None,
    filters: Names = None,
    quantizations: Names = None,
    sweep: Mapping[str, Iterable[object]] | None = None,
    position: Names = None,
    velocity: Names = None,
    seeds: int | range | None = None,
    duration: Seconds | None = None,
    step: Seconds | None = None,
    mismatch: float | None = None,
    each_seed: bool = False,
    start: Seconds | None = None,
    stop: Seconds | None = None,
    settings: Settings = None,
    output: PathLike | None = None,
    report: bool = False,
    jobs: int | None = None,
    progress: ProgressLike = True,
) -> Comparison:
    """Sets formulations, filters and baselines side by side: on a log against its `truth`, or on simulations.

    By default all methods are tried. `sweep` maps dotted paths to values to try, and `rivals` names other programs'
    results for the log. `position` and `velocity` choose the quantities that make up the errors. Without a log there
    are `seeds` simulations of `duration`, whose true parameters are drawn with `mismatch` times their sds.
    """
    task = Task(_without_columns(model, settings), progress, output, report, jobs)
    others = [task.source(rival, name) for name, rival in (rivals or {}).items()]
    sweeps = [
        f"{path}={values if isinstance(values, str) else ','.join(map(as_yaml, values))}"
        for path, values in (sweep or {}).items()
    ]
    first_seed, seed_count = _seeds(seeds)
    options = _structs.sheave_compare_options(
        formulations=texts(formulations),
        filters=texts(filters),
        quantizations=texts(quantizations),
        sweeps=texts(sweeps),
        position=texts(position),
        velocity=texts(velocity),
        rivals=(_structs.sheave_source * len(others))(*others),
        rival_count=len(others),
        from_=optional_time(start),
        to=optional_time(stop),
        each_seed=each_seed,
        seeds=seed_count,
        first_seed=first_seed,
        duration=optional_time(duration),
        step=optional_time(step),
        mismatch=None if mismatch is None else ctypes.pointer(ctypes.c_double(mismatch)),
    )
    task.add_logs(log, truth)
    return task.perform(workbench.sheave_compare, options, Comparison)
