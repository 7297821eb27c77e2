"""The share of errors inside 3 sd on each recorded rig: as its model stands, and with no process noise stated."""

import csv
import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from validate import MODELS, PLAN, ROBOTS, Bench, Series, at_times, between, load, miss, parse, show, with_fixes

Run = tuple[Sequence[object], Series]  # a log's arguments, and its truth


@dataclass
class Rig:
    label: str
    model: Path
    names: Sequence[str]
    runs: Sequence[Run]
    removals: Sequence[str]  # the settings that take its process noise away


def beside_truths(folder: Path, start: float, pattern: str = "*") -> list[Run]:
    truths = sorted(folder.glob(f"{pattern}.truth.csv"))
    return [([path.with_name(path.name.replace(".truth", ""))], between(load(path), start)) for path in truths]


def robots(bench: Bench, data: Path) -> Iterator[Rig]:
    for name, (_, wheels, period) in ROBOTS.items():
        header = ["t", *PLAN, "yaw", *(f"wheel{i}" for i in range(wheels))]
        logs = [load(path, header) for path in sorted((data / name).glob("free/*.csv"))]
        runs: list[Run] = [([with_fixes(log, bench.scratch / f"{i}.csv", period)], log) for i, log in enumerate(logs)]
        removals = ["elements.*.slip=off", *(["signals.steering.acceleration=off"] if name == "tricycle" else [])]
        yield Rig(f"{name}, a fix every 5 s: position, mm", MODELS / name / "model.yaml", PLAN, runs, removals)


def others(data: Path) -> Iterator[Rig]:
    model, no_slip = MODELS / "radio-anchors/model.yaml", ["elements.*.slip=off"]
    yield Rig("radio anchors: position, mm", model, ["robot.x", "robot.y"], beside_truths(data / "uwb", 20), no_slip)
    if (data / "car").is_dir():
        truth = load(data / "car/truth.csv")
        files = [f"{name}={data / 'car' / name}.csv" for name in ("can", "imu", "gnss")]
        run = (files, between(truth, min(truth) / 1e6 + 5, max(truth) / 1e6 - 1))
        yield Rig("car: position, mm", MODELS / "car/model.yaml", ["car.x", "car.y"], [run], no_slip)
    for cables in (2, 3, 4):
        model = MODELS / f"swinging-platform/{cables}-cables.yaml"
        runs = beside_truths(data / f"swinging-platform/{cables}-cables", 5)
        for label, prefix in (("position, mm", ""), ("velocity, mm/s", "v")):
            names = [f"platform.{prefix}{axis}" for axis in "xyz"]
            removals = ["elements.pushes=off", "elements.twists=off"]
            yield Rig(f"platform, {cables} cables: {label}", model, names, runs, removals)
    runs = [(log, between(truth, 2, 79.5)) for log, truth in beside_truths(data / "double-pendulum", 2)]
    model = MODELS / "double-pendulum/model.yaml"
    yield Rig("double pendulum: θ₂, mrad", model, ["theta2"], runs, ["bodies.*.unknown=off"])


def printer(bench: Bench, folder: Path) -> Iterator[Rig]:
    if not folder.is_dir():
        return
    fitted, blind = bench.scratch / "hangprinter.yaml", bench.scratch / "poses.csv"
    bench.call("fit", MODELS / "hangprinter/model.yaml", folder / "calibration.csv", "-o", fitted)
    poses = load(folder / "trial.csv")
    with blind.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(poses[min(poses)]))
        writer.writeheader()
        writer.writerows({name: row[name] for name in row if not name.startswith("camera.")} for row in poses.values())
    truth = {time: {f"mover.{axis}": row[f"camera.{axis}"] for axis in "xyz"} for time, row in poses.items()}
    names = [f"mover.{axis}" for axis in "xyz"]
    yield Rig("hangprinter, after `fit`: position, mm", fitted, names, [([blind], truth)], [])


def score(bench: Bench, rig: Rig, settings: Sequence[str]) -> list[float]:
    """The median of the runs' errors, and the mean of their percentages inside 3 sd."""
    flags = [word for setting in settings for word in ("--set", setting)]
    flags += ["-o", "-", "--columns", ",".join(rig.names)]
    errors, shares = [], []
    for log, truth in rig.runs:
        found = parse(bench.call("run", rig.model, *log, *flags).splitlines())
        if not truth.keys() <= found.keys():
            found = at_times(found, truth, [name + ending for name in rig.names for ending in ("", "_sd")])
        errors.append(miss(found, truth, rig.names))
        pairs = [(found[time], row, name) for time, row in truth.items() for name in rig.names]
        shares.append(100 * statistics.fmean(abs(a[name] - b[name]) <= 3 * a[f"{name}_sd"] for a, b, name in pairs))
    return [statistics.median(errors), statistics.fmean(shares)]


def main(command: str, data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(command, Path(scratch))
        rows = [
            (rig.label, score(bench, rig, []) + score(bench, rig, [*rig.removals, "filter.adapt=true"]))
            for rigs in (robots(bench, data), others(data), printer(bench, data / "hangprinter"))
            for rig in rigs
            if rig.runs
        ]
    show("error bars", ["As stated", "inside 3 sd, %", "Untuned", "inside 3 sd, %"], rows)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
