"""Prints the processor time in µs for a row of the cable robot: by the command, and from a DataFrame."""

import functools
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable

import h5py
import pandas

import sheave

MODEL, ROWS, ROUNDS = "datasets/cable-robot/model.yaml", 1_000_000, 3


def command(*words: str) -> None:
    subprocess.run([os.environ.get("SHEAVE", "build/sheave"), *words], check=True)


def cost(work: Callable[[], object]) -> float:
    before = sum(os.times()[:4])  # the user's and the system's time, with that of children
    work()
    return 1e6 * (sum(os.times()[:4]) - before) / ROWS


def main(log: str, output: str) -> None:
    command("simulate", MODEL, "--step=1ms", f"--duration={ROWS - 1}ms", "--log-only", "-o", log)
    with h5py.File(log) as file:
        frame = pandas.DataFrame({name: values[:] for name, values in file.items() if name != "t_ns"})
    theirs, ours = [], []
    for _ in range(ROUNDS):
        # Python always makes a summary, so the command is asked for one too.
        flags = ["--quiet", "--jobs=1", f"--summary={output}.json"]
        theirs.append(cost(functools.partial(command, "run", MODEL, log, *flags, "-o", output)))
        os.remove(output)
        ours.append(cost(lambda: sheave.run(MODEL, frame, jobs=1, progress=False)))
    print(statistics.median(theirs), statistics.median(ours))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(f"{folder}/log.h5", f"{folder}/out.h5")
