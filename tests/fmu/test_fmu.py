"""The FMUs in FMPy, an importer that others wrote: they validate, and give what the command gives."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import fmpy
import numpy as np
from fmpy.fmi1 import FMICallException
from fmpy.validation import validate_fmu

DATASETS = Path(__file__).resolve().parents[2] / "datasets"
ALARM = "alarms={heavy: {of: line1.tension, above: limit, latch: true}}"
CROWFOOT = [DATASETS / "crowfoot/model.yaml", "--set", "parameters.limit={value: 70}", "--set", ALARM]
STEP = 0.01


def sheave(*arguments):
    subprocess.run([os.environ["SHEAVE"], *map(str, arguments)], check=True, stderr=subprocess.DEVNULL)


def read(path):
    return np.genfromtxt(path, delimiter=",", names=True, deletechars="")


class Checks:
    version = 0

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.observer, cls.crowfoot = str(cls.folder / "rig.fmu"), str(cls.folder / "crowfoot.fmu")
        sheave("compile", *CROWFOOT, "--fmi", cls.version, "-o", cls.observer)
        sheave("compile", "--crowfoot", 3, "--fmi", cls.version, "-o", cls.crowfoot)
        sheave("simulate", CROWFOOT[0], "--duration", 3, "--step", STEP, "--log-only", "-o", cls.folder / "log.csv")
        sheave("run", *CROWFOOT, cls.folder / "log.csv", "-o", cls.folder / "estimate.csv")
        cls.log, cls.estimate = read(cls.folder / "log.csv"), read(cls.folder / "estimate.csv")

    def setUp(self):
        self.variables = {each.name: each for each in fmpy.read_model_description(self.observer).modelVariables}

    def begin(self):
        folder = fmpy.extract(self.observer, self.enterContext(tempfile.TemporaryDirectory()))
        unit = fmpy.instantiate_fmu(folder, fmpy.read_model_description(folder))
        self.addCleanup(unit.freeInstance)
        if self.version == 2:
            unit.setupExperiment(startTime=0)
        unit.enterInitializationMode()
        unit.exitInitializationMode()
        return unit

    def set(self, unit, name, value):
        variable = self.variables[name]
        converted = float(value) if variable.type in ("Real", "Float64") else int(value)
        getattr(unit, "set" + variable.type)([variable.valueReference], [converted])

    def get(self, unit, name):
        return getattr(unit, "get" + self.variables[name].type)([self.variables[name].valueReference])[0]

    def follow(self, unit, rows):
        for row in self.log[rows]:
            for name in row.dtype.names:
                if name in self.variables:
                    self.set(unit, name, row[name])
            unit.doStep(row["t"], STEP)
        return [self.get(unit, name) for name, each in self.variables.items() if each.causality == "output"]

    def simulate(self, path, log, **options):
        """Gives the outputs after each row's step. FMPy interpolates its inputs, which at a row's time is that row."""
        names = [each.name for each in fmpy.read_model_description(path).modelVariables if each.name in log.dtype.names]
        table = np.rec.fromarrays([np.arange(len(log)) * STEP, *(log[name] for name in names)], names=["time", *names])
        result = fmpy.simulate_fmu(path, stop_time=len(log) * STEP, output_interval=STEP, input=table, **options)
        return result[1 : len(log) + 1]

    def assert_same(self, found, expected):
        names = [name for name in expected.dtype.names if name not in ("t", "sheave_format")]
        self.assertGreater(len(names), 10)
        for name in names:
            np.testing.assert_allclose(found[name], expected[name], rtol=1e-6, atol=1e-6, err_msg=name)

    def test_both_validate(self):
        self.assertEqual(validate_fmu(self.observer) + validate_fmu(self.crowfoot), [])

    def test_variables_have_units(self):
        units = {unit.name: unit.baseUnit for unit in fmpy.read_model_description(self.observer).unitDefinitions}
        newton, speed = units[self.variables["line1.tension_sd"].unit], units[self.variables["point.vx"].unit]
        self.assertEqual([(unit.kg, unit.m, unit.s) for unit in (newton, speed)], [(1, 1, -2), (0, 1, -1)])

    def test_the_observer_gives_the_commands_estimates(self):
        self.assert_same(self.simulate(self.observer, self.log), self.estimate)

    def test_a_prediction_is_for_the_end_of_the_step(self):
        predicted = self.simulate(self.observer, self.log, start_values={"system.predict": True})
        moved = predicted["point.x"] - self.estimate["point.x"]
        np.testing.assert_allclose(moved[100:], STEP * self.estimate["point.vx"][100:], atol=1e-4)
        self.assertGreater(abs(moved[100:]).max(), 5e-4)

    def test_the_crowfoot_gives_the_commands_results(self):
        t = self.log["t"]
        columns = {"t": t, **{f"force.{axis}": self.log["f" + axis] for axis in "xyz"}}
        for line in (1, 2, 3):
            columns |= {f"line{line}.{axis}": self.log[f"a{line}{axis}"] for axis in "xyz"}
            columns[f"line{line}.length"] = 4 + 0.6 * np.sin(line * t)
        rows, rest = self.folder / "rows.csv", self.folder / "rest.csv"
        np.savetxt(rows, np.column_stack(list(columns.values())), delimiter=",", header=",".join(columns), comments="")
        sheave("crowfoot", rows, "-o", rest)
        self.assert_same(self.simulate(self.crowfoot, read(rows)), read(rest))

    def test_a_saved_state_continues_in_another_instance(self):
        first, second = self.begin(), self.begin()
        case = "state" if self.version == 2 else "State"
        self.follow(first, slice(0, 50))
        state = getattr(first, "getFMU" + case)()
        stored = getattr(first, "serializeFMU" + case)(state)
        expected = self.follow(first, slice(50, 80))
        getattr(first, "setFMU" + case)(state)
        getattr(first, "freeFMU" + case)(state)
        self.assertEqual(self.follow(first, slice(50, 80)), expected)
        read_state = second.deSerializeFMUstate if self.version == 2 else second.deserializeFMUState
        getattr(second, "setFMU" + case)(read_state(stored))
        self.assertEqual(self.follow(second, slice(50, 80)), expected)

    def test_alarms_parameters_and_missing_readings(self):
        unit, states = self.begin(), []
        changes = [("limit", 1), ("limit", 1e4), ("alarms.heavy.acknowledge", 1), ("enc2.fresh", 0)]
        for number, change in enumerate(changes):
            self.set(unit, *change)
            self.follow(unit, slice(20 * number, 20 * number + 20))
            states.append(self.get(unit, "alarms.heavy.state"))
        self.assertEqual(states, [2, 3, 1, 0])
        self.assertRaises(FMICallException, self.set, unit, "point.x", 1)
        self.assertRaises(FMICallException, unit.doStep, 0, STEP)


class Version2(Checks, unittest.TestCase):
    version = 2


class Version3(Checks, unittest.TestCase):
    version = 3


if __name__ == "__main__":
    unittest.main()
