"""Scores the example models on the recordings of their rigs, beside baselines, and prints Markdown tables."""

import bisect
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


Step = tuple[float, float, float]  # ahead, to the left, and the turn


def differential_step(right: float, left: float) -> Step:
    per_count = 0.084 * math.pi / 2796.8
    return per_count * (right + left) / 2, 0, per_count * (right - left) / 0.2


def tricycle_step(counts: float, steer: float) -> Step:
    distance = counts * 0.065 * math.pi / 1600
    return distance * math.cos(steer), 0, distance * math.sin(steer) / 0.15


def omni_step(*counts: float) -> Step:
    a, b, c = (count * 0.102 * math.pi / 12288 for count in counts)
    return (b - a) / math.sqrt(3), (2 * c - a - b) / 3, -(a + b + c) / (3 * 0.195)


def mecanum_step(*turns: float) -> Step:
    a, b, c, d = (turn * 0.06 * math.pi for turn in turns)
    return (a - b + c - d) / 4, (c + d - a - b) / 4, -(a + b + c + d) / 0.8


# For each robot: its odometry, its encoder columns, and its rows in 5 s.
ROBOTS: dict[str, tuple[Callable[..., Step], int, int]] = {
    "differential-drive": (differential_step, 2, 100),
    "tricycle": (tricycle_step, 2, 100),
    "omni": (omni_step, 3, 125),
    "mecanum": (mecanum_step, 4, 500),
}


def wheel_columns(row: Row) -> list[float]:
    return list(row.values())[4:]


def odometry(log: Series, step: Callable[..., Step]) -> Series:
    x = y = yaw = 0.0
    path = {}
    for time, row in log.items():
        ahead, left, turn = step(*wheel_columns(row))
        cos, sin = math.cos(yaw + turn / 2), math.sin(yaw + turn / 2)
        x, y, yaw = x + ahead * cos - left * sin, y + ahead * sin + left * cos, yaw + turn
        path[time] = {"chassis.x": x, "chassis.y": y}
    return path


def with_fixes(log: Series, path: Path, period: int) -> Path:
    """The log without headings, and with a position every `period` rows, or never."""
    with path.open("w", newline="") as file:
        for index, row in enumerate(log.values()):
            fix = [row[name] if period and index % period == 0 else "" for name in PLAN]
            csv.writer(file).writerow([row["t"], *fix, "", *wheel_columns(row)])
    return path


def robot(bench: Bench, folder: Path) -> None:
    model, fitted = MODELS / folder.name / "model.yaml", bench.scratch / f"{folder.name}.yaml"
    step, wheels, rare = ROBOTS[folder.name]
    bench.call("fit", model, *sorted(folder.glob("circular/*.csv")), "-o", fitted)
    header = ["t", *PLAN, "yaw", *(f"wheel{i}" for i in range(wheels))]
    logs = [load(path, header) for path in sorted(folder.glob("free/*.csv"))]

    def filtered(chosen: Path, period: int, *flags: str) -> Callable[[Series], Series]:
        return lambda log: bench.estimate(chosen, with_fixes(log, bench.scratch / "log.csv", period), *flags)

    methods: dict[str, Callable[[Series], Series]] = {
        "Dead reckoning": lambda log: odometry(log, step),
        "Sheave, encoders alone": filtered(model, 0),
        "Sheave, encoders alone, after `fit`": filtered(fitted, 0),
        "Sheave, a fix every 5 s": filtered(model, rare),
        "Sheave, a fix every 5 s, `--smooth`": filtered(model, rare, "--smooth"),
    }
    rows = [(name, [statistics.fmean(miss(way(log), log, PLAN) for log in logs)]) for name, way in methods.items()]
    show(f"{folder.name}, mean of {len(logs)} runs", ["Position, mm"], rows)


def trilateration(log: Series) -> Series:
    """Least squares on each anchor's latest range, by steps that each move to the mean of what the ranges ask."""
    anchors = {"range105": -0.02 - 0.01j, "range107": -0.02 + 2.365j, "range108": 2.385 + 2.36j}
    anchors["range109"] = 2.385 - 0.005j
    place, path = 1.2 + 1.2j, {}
    ranges: dict[complex, float] = {}
    for time, row in log.items():
        ranges |= {anchor: row[name] for name, anchor in anchors.items() if not math.isnan(row[name])}
        for _ in range(30):
            place = sum(at + size * (place - at) / abs(place - at) for at, size in ranges.items()) / len(ranges)
        path[time] = {"robot.x": place.real, "robot.y": place.imag}
    return path


def radio(bench: Bench, folder: Path) -> None:
    model = MODELS / "radio-anchors/model.yaml"
    truths = sorted(folder.glob("*.truth.csv"))
    logs = [path.with_name(path.name.replace(".truth", "")) for path in truths]
    methods: dict[str, Callable[[Path], Series]] = {
        "Trilateration": lambda log: trilateration(load(log)),
        "Sheave, `filter.robust` off": lambda log: bench.estimate(model, log, "--set", "filter.robust=false"),
        "Sheave": lambda log: bench.estimate(model, log),
        "Sheave, `--smooth`": lambda log: bench.estimate(model, log, "--smooth"),
    }
    runs = [(log, between(load(truth), 20)) for log, truth in zip(logs, truths, strict=True)]
    rows = [
        (name, [miss(way(log), truth, ["robot.x", "robot.y"]) for log, truth in runs]) for name, way in methods.items()
    ]
    show("radio anchors, position in mm", [log.stem for log in logs], rows)


def at_times(series: Series, times: Iterable[int], names: Sequence[str]) -> Series:
    """Linear interpolation, for times that lie within the series."""
    stamps, found = list(series), {}
    for time in times:
        after = bisect.bisect(stamps, time)
        a, b = stamps[after - 1], stamps[after]
        share = (time - a) / (b - a)
        found[time] = {name: (1 - share) * series[a][name] + share * series[b][name] for name in names}
    return found


def car(bench: Bench, folder: Path) -> None:
    model, fitted, names = MODELS / "car/model.yaml", bench.scratch / "car.yaml", ["car.x", "car.y"]
    files = [f"{name}={folder / name}.csv" for name in ("can", "imu", "gnss")]
    bench.call("fit", model, *files, "-o", fitted)
    truth = load(folder / "truth.csv")
    truth = between(truth, min(truth) / 1e6 + 5, max(truth) / 1e6 - 1)
    east, north = 88164.2, 110991.2  # metres in a degree at the datum
    fixes = {
        time: {"car.x": east * (row["lon"] + 122.472299089), "car.y": north * (row["lat"] - 37.721000009)}
        for time, row in load(folder / "gnss.csv").items()
    }

    def filtered(chosen: Path, *flags: str) -> Series:
        return parse(bench.call("run", chosen, *files, "-o", "-", *flags).splitlines())

    found = {
        "The fixes, as stamped": fixes,
        "Sheave, with no delay": filtered(model, "--set", "parameters.lateness.sd=0"),
        "Sheave": filtered(model),
        "Sheave, after `fit` on this run": filtered(fitted),
    }
    rows = [(label, [miss(at_times(series, truth, names), truth, names) / 1e3]) for label, series in found.items()]
    show("car", ["Position, m"], rows)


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


def least_squares(misses: Callable[[list[float]], list[float]], guess: list[float]) -> list[float]:
    """Gauss-Newton, with slopes by differences that Gram-Schmidt makes orthogonal."""
    for _ in range(20):
        rest = here = misses(guess)
        basis: list[tuple[list[float], list[float]]] = []  # each a change of the unknowns, and that of the misses
        for index in range(len(guess)):
            move = [1e-6 * (other == index) for other in range(len(guess))]
            slope = plus(misses(plus(guess, 1, move)), -1, here)
            for known_move, known in basis:
                share = projection(slope, known)
                move, slope = plus(move, -share, known_move), plus(slope, -share, known)
            basis.append((move, slope))
        for move, slope in basis:
            share = projection(rest, slope)
            guess, rest = plus(guess, -share, move), plus(rest, -share, slope)
    return guess


def plus(vector: list[float], scale: float, other: list[float]) -> list[float]:
    return [a + scale * b for a, b in zip(vector, other, strict=True)]


def projection(vector: list[float], onto: list[float]) -> float:
    return sum(a * b for a, b in zip(vector, onto, strict=True)) / sum(b * b for b in onto)


# Each line's anchor and spool radius as stated, and its parts.
HANGPRINTER_LINES = {
    "motorA": ([0, -1.6, -0.12, 0.075], 2),
    "motorB": ([1.3, 1.2, -0.12, 0.075], 2),
    "motorC": ([-1.4, 0.75, -0.12, 0.075], 2),
    "motorD": ([0, 0, 2.35, 0.075], 4),
}
CAMERA, MOVER = ([f"{part}.{axis}" for axis in "xyz"] for part in ("camera", "mover"))


def line_miss(motor: str, dimensions: list[float], row: Row, place: list[float]) -> float:
    *anchor, radius = dimensions
    turn = math.radians(row[motor]) * 20 / 255
    paid_out = radius * turn - 0.043e-3 * turn**2 / (4 * math.pi)
    return HANGPRINTER_LINES[motor][1] * (math.dist(anchor, place) - math.hypot(*anchor)) - paid_out


def located_by_least_squares(calibration: Series, trial: Series) -> Series:
    def calibrated(motor: str) -> list[float]:
        poses = [(row, [row[name] for name in CAMERA]) for row in calibration.values()]
        return least_squares(lambda x: [line_miss(motor, x, *pose) for pose in poses], HANGPRINTER_LINES[motor][0])

    def located(row: Row) -> Row:
        place = least_squares(lambda x: [line_miss(*line, row, x) for line in lines.items()], [0, 0, 0.4])
        return dict(zip(MOVER, place, strict=True))

    lines = {motor: calibrated(motor) for motor in HANGPRINTER_LINES}
    return {time: located(row) for time, row in trial.items()}


def hangprinter(bench: Bench, folder: Path) -> None:
    model, fitted = MODELS / "hangprinter/model.yaml", bench.scratch / "hangprinter.yaml"
    bench.call("fit", model, folder / "calibration.csv", "-o", fitted)
    trial = load(folder / "trial.csv")
    truth = {time: {name: row[seen] for name, seen in zip(MOVER, CAMERA, strict=True)} for time, row in trial.items()}
    blind = ("--set", "sensors.camera=off")
    found = {
        "Least squares": located_by_least_squares(load(folder / "calibration.csv"), trial),
        "Sheave, as stated": bench.estimate(model, folder / "trial.csv", *blind),
        "Sheave, after `fit`": bench.estimate(fitted, folder / "trial.csv", *blind),
    }
    show("hangprinter", ["Position, mm"], [(label, [miss(series, truth, MOVER)]) for label, series in found.items()])


def main(command: str, data: Path) -> None:
    rigs: dict[str, Callable[[Bench, Path], None]] = dict.fromkeys(ROBOTS, robot)
    rigs |= {"uwb": radio, "car": car, "swinging-platform": platform, "double-pendulum": pendulum, "four-bar": four_bar}
    rigs["hangprinter"] = hangprinter
    present = [name for name in rigs if (data / name).is_dir()]
    if not present:
        sys.exit(f"{data}: there are no recordings; put them in folders named {', '.join(rigs)}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in present:
            rigs[name](Bench(command, Path(scratch)), data / name)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
