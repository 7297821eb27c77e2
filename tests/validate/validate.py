"""Scores the example models on the recordings of their rigs, beside baselines, and prints Markdown tables."""

import csv
import math
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

Row = dict[str, float]
Series = dict[int, Row]  # by time in microseconds
MODELS = Path(__file__).resolve().parents[2] / "datasets"
PLAN = ["chassis.x", "chassis.y"]


def parse(lines: Iterable[str], header: Sequence[str] | None = None) -> Series:
    rows = [{name: float(cell or "nan") for name, cell in row.items()} for row in csv.DictReader(lines, header)]
    return {round(row["t"] * 1e6): row for row in rows}


def load(path: Path, header: Sequence[str] | None = None) -> Series:
    return parse(path.read_text().splitlines(), header)


def between(series: Series, start: float, end: float = math.inf) -> Series:
    return {time: row for time, row in series.items() if start <= row["t"] <= end}


def miss(estimate: Series, truth: Series, names: Sequence[str], spread: bool = False) -> float:
    """The RMS length of the error in thousandths; with `spread`, about the mean error."""
    columns = [[estimate[time][name] - row[name] for time, row in truth.items()] for name in names]
    return 1e3 * math.sqrt(sum(statistics.pvariance(errors, None if spread else 0.0) for errors in columns))


def constant(truth: Series, values: Row) -> Series:
    return dict.fromkeys(truth, values)


def show(title: str, heads: Sequence[str], rows: Iterable[tuple[str, Sequence[float]]]) -> None:
    print(f"\n| {' | '.join([title, *heads])} |\n|---{'|--:' * len(heads)}|")
    for label, figures in rows:
        print(f"| {' | '.join([label, *(f'{figure:.3g}' for figure in figures)])} |")


@dataclass
class Bench:
    command: str
    scratch: Path

    def call(self, *words: object) -> str:
        done = subprocess.run([self.command, *map(str, words)], capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout

    def estimate(self, model: Path, log: Path, *flags: str) -> Series:
        return parse(self.call("run", model, log, "-o", "-", *flags).splitlines())


def differential_step(row: Row) -> tuple[float, float]:
    per_count = 0.084 * math.pi / 2796.8
    return per_count * (row["first"] + row["second"]) / 2, per_count * (row["first"] - row["second"]) / 0.2


def tricycle_step(row: Row) -> tuple[float, float]:
    distance = row["first"] * 0.065 * math.pi / 1600
    return distance * math.cos(row["second"]), distance * math.sin(row["second"]) / 0.15


def odometry(log: Series, step: Callable[[Row], tuple[float, float]]) -> Series:
    x = y = yaw = 0.0
    path = {}
    for time, row in log.items():
        ahead, turn = step(row)
        x, y, yaw = x + ahead * math.cos(yaw + turn / 2), y + ahead * math.sin(yaw + turn / 2), yaw + turn
        path[time] = {"chassis.x": x, "chassis.y": y}
    return path


def with_fixes(log: Series, path: Path, period: int) -> Path:
    """The log without headings, and with a position every `period` rows, or never."""
    with path.open("w", newline="") as file:
        for index, row in enumerate(log.values()):
            fix = [row[name] if period and index % period == 0 else "" for name in PLAN]
            csv.writer(file).writerow([row["t"], *fix, "", int(row["first"]), row["second"]])
    return path


def robot(bench: Bench, folder: Path) -> None:
    model, fitted = MODELS / folder.name / "model.yaml", bench.scratch / f"{folder.name}.yaml"
    bench.call("fit", model, *sorted(folder.glob("circular/*.csv")), "-o", fitted)
    logs = [load(path, ["t", *PLAN, "yaw", "first", "second"]) for path in sorted(folder.glob("free/*.csv"))]
    step = tricycle_step if folder.name == "tricycle" else differential_step

    def filtered(chosen: Path, period: int, *flags: str) -> Callable[[Series], Series]:
        return lambda log: bench.estimate(chosen, with_fixes(log, bench.scratch / "log.csv", period), *flags)

    methods: dict[str, Callable[[Series], Series]] = {
        "Dead reckoning": lambda log: odometry(log, step),
        "Sheave, encoders alone": filtered(model, 0),
        "Sheave, encoders alone, after `fit`": filtered(fitted, 0),
        "Sheave, a fix every 5 s": filtered(model, 100),
        "Sheave, a fix every 5 s, `--smooth`": filtered(model, 100, "--smooth"),
    }
    rows = [(name, [statistics.fmean(miss(way(log), log, PLAN) for log in logs)]) for name, way in methods.items()]
    show(f"{folder.name}, mean of {len(logs)} runs", ["Position, mm"], rows)


def platform(bench: Bench, folder: Path) -> None:
    place, velocity = ([f"platform.{prefix}{axis}" for axis in "xyz"] for prefix in ("", "v"))
    rows = []
    for cables in sorted(folder.glob("*-cables")):
        scores = []
        for path in sorted(cables.glob("*.truth.csv")):
            log = path.with_name(path.name.replace(".truth", ""))
            found, truth = bench.estimate(MODELS / folder.name / f"{cables.name}.yaml", log), between(load(path), 5)
            still = constant(truth, dict.fromkeys(place + velocity, 0.0))
            swings = [miss(series, truth, place, spread=True) for series in (found, still)]
            speeds = [miss(series, truth, velocity) for series in (found, still)]
            scores.append([miss(found, truth, place), *swings, *speeds])
        medians = [statistics.median(column) for column in zip(*scores, strict=True)]
        rows.append((f"{cables.name}, {len(scores)} runs", medians))
    headings = ["Position, mm", "Swing, mm", "held still", "Velocity, mm/s", "held still"]
    show("swinging-platform, medians", headings, rows)


def pendulum(bench: Bench, folder: Path) -> None:
    names, step = ["theta1", "theta2", "omega1", "omega2"], 2 * math.pi / 256
    for path in sorted(folder.glob("*.truth.csv")):
        log, truth = path.with_name(path.name.replace(".truth", "")), between(load(path), 2, 79.5)
        counts = list(load(log).items())
        plain = {}
        for (_, before), (time, row) in zip(counts, counts[1:], strict=False):
            rate = step * (row["enc1"] - before["enc1"]) / (row["t"] - before["t"])
            plain[time] = dict(zip(names, [step * (row["enc1"] + 0.5), math.pi, rate, 0.0], strict=False))
        model = MODELS / folder.name / "model.yaml"
        found = {
            "Counts, differences, and a link that hangs": plain,
            "Sheave": bench.estimate(model, log),
            "Sheave, `--smooth`": bench.estimate(model, log, "--smooth"),
        }
        rows = [(label, [miss(series, truth, [name]) for name in names]) for label, series in found.items()]
        show(f"double-pendulum, {log.stem}", ["θ₁, mrad", "θ₂, mrad", "ω₁, mrad/s", "ω₂, mrad/s"], rows)


def four_bar(bench: Bench, folder: Path) -> None:
    rows = []
    for sensor, start in (("encoder", 0), ("gyro", 2)):
        found = bench.estimate(MODELS / folder.name / "model.yaml", folder / f"{sensor}.csv")
        truth = between(load(folder / f"{sensor}.truth.csv"), start)
        rows.append((f"Sheave, {sensor}", [miss(found, truth, [name]) for name in ("crank.angle", "crank.rate")]))
    show("four-bar", ["Crank angle, mrad", "Crank rate, mrad/s"], rows)


def main(command: str, data: Path) -> None:
    rigs = {"differential-drive": robot, "tricycle": robot, "swinging-platform": platform}
    rigs |= {"double-pendulum": pendulum, "four-bar": four_bar}
    present = [name for name in rigs if (data / name).is_dir()]
    if not present:
        sys.exit(f"{data}: there are no recordings; put them in folders named {', '.join(rigs)}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in present:
            rigs[name](Bench(command, Path(scratch)), data / name)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
