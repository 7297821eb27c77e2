"""What the package's tests share. They run from the project's root, and $SHEAVE is the command."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

AXLE, AXLE_LOG = Path("datasets/axle/model.yaml").resolve(), Path("datasets/axle/log.csv").resolve()
DRIVE = Path("datasets/differential-drive/model.yaml").resolve()

# A mass that floats free on a rail, read by a counter and pushed by a logged force.
CART = {
    "sheave": 1,
    "bodies": {
        "cart": {"joint": "slide", "axis": [1, 0, 0], "mass": 2, "force": "log.push", "unknown": {"white": 0.1}}
    },
    "sensors": {"ticks": {"type": "encoder", "of": "cart.position", "step": 1e-3}},
}


def command(*words):
    return subprocess.run([os.environ["SHEAVE"], *map(str, words)], check=True, capture_output=True, text=True)


def read_csv(path):
    table = np.genfromtxt(path, delimiter=",", names=True, deletechars="")
    return {name: table[name] for name in table.dtype.names}


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def command_rows(self, *words):
        command(*words, "-o", self.folder / "rows.csv")
        return read_csv(self.folder / "rows.csv")

    def assert_same_rows(self, result, expected):
        self.assertEqual(list(result), [name for name in expected if name not in ("sheave_format", "t_epoch")])
        self.assertGreater(len(result["t"]), 1)
        for name in result:
            np.testing.assert_array_equal(result[name], expected[name], err_msg=name)
