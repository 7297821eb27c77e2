"""Whole logs from Python, against the command."""

import gc
import json
import os
import pickle
import signal
import threading
import time
import warnings

import numpy as np
import pandas
from support import AXLE, AXLE_LOG, CART, DRIVE, Case, command, read_csv

import sheave


class AsTheCommand(Case):
    def test_every_kind_of_log_gives_its_numbers(self):
        expected = self.command_rows("run", AXLE, AXLE_LOG)
        frame = pandas.read_csv(AXLE_LOG, float_precision="round_trip")
        frame[["t", "enc_left", "enc_right"]].to_csv(self.folder / "wheels.csv", index=False)
        logs = {
            "path": AXLE_LOG,
            "text path": str(AXLE_LOG),
            "frame": frame.assign(remark="é, ignored", z=1j),
            "indexed": frame.set_index("t"),
            "arrays": read_csv(AXLE_LOG),
            "lists": frame.to_dict("list"),
            "records": frame.to_records(),
            "texts": pandas.read_csv(AXLE_LOG, dtype=str),
            "big-endian": {name: values.astype(">f8") for name, values in read_csv(AXLE_LOG).items()},
            "named": {"wheels": self.folder / "wheels.csv", "drives": frame[["t", "tau_left", "tau_right"]]},
        }
        for label, log in logs.items():
            with self.subTest(label):
                self.assert_same_rows(sheave.run(AXLE, log), expected)

    def test_options_and_a_text_model(self):
        flags = ["--smooth", "--every=7", "--from=1", "--to=4", "--columns=chassis.v*", "--set=sensors.*.sd=0.01"]
        options = {"smooth": True, "every": 7, "start": 1, "stop": 4, "columns": "chassis.v*"}
        result = sheave.run(AXLE.read_text(), AXLE_LOG, settings={"sensors.*.sd": 0.01}, **options)
        self.assert_same_rows(result, self.command_rows("run", AXLE, AXLE_LOG, *flags))
        self.assertEqual(result.units["chassis.vx_sd"], "m/s")

    def test_rows_that_go_to_a_file_are_not_kept(self):
        result = sheave.run(AXLE, AXLE_LOG, output=self.folder / "out.csv")
        self.assertEqual((self.folder / "out.csv").read_text(), command("run", AXLE, AXLE_LOG, "-o-").stdout)
        self.assertRaisesRegex(KeyError, "the output", lambda: result["t"])
        self.assertEqual(result.verdict, "sound")

    def test_a_simulation_serves_as_log_and_truth_whatever_the_log_section_says(self):
        simulation = sheave.simulate(DRIVE, duration=2, seed=5)
        self.assert_same_rows(simulation, self.command_rows("simulate", DRIVE, "--duration=2", "--seed=5"))
        self.assertEqual(simulation["enc_left"].dtype, np.int64)
        log = (self.folder / "rows.csv").rename(self.folder / "log.csv")
        expected = self.command_rows("run", DRIVE, log, "--truth", log, "--summary", self.folder / "run.json")
        summary = json.loads((self.folder / "run.json").read_text())
        for given in (simulation, simulation.to_pandas()):
            result = sheave.run(DRIVE, given, truth=given)
            self.assert_same_rows(result, expected)
            self.assertEqual(result.summary["runs"][0]["errors"], summary["runs"][0]["errors"])
            self.assertEqual([found.text for found in result.findings], [each["text"] for each in summary["findings"]])
            self.assertEqual(result.verdict, summary["verdict"])

    def test_a_fit_finds_the_simulated_geometry_and_gives_a_model(self):
        logs = [sheave.simulate(DRIVE, duration=10, step=0.05, seed=seed) for seed in (1, 2)]
        fit = sheave.fit(DRIVE, logs, output=self.folder / "fitted.yaml")
        self.assertAlmostEqual(fit.values["track"], 0.203, delta=4 * fit.to_pandas().sd["track"])
        for i, log in enumerate(logs):
            log.to_pandas().to_csv(self.folder / f"{i}.csv", index=False)
        self.assertEqual(
            fit.model.text, command("fit", DRIVE, self.folder / "0.csv", self.folder / "1.csv", "-o-").stdout
        )
        self.assert_same_rows(sheave.run(fit.model, logs[0]), sheave.run(self.folder / "fitted.yaml", logs[0]))

    def test_a_check_gives_its_summary_and_settings_that_mend(self):
        wrong = {"sensors.enc_left.reversed": True}
        check = sheave.check(AXLE, AXLE_LOG, duration=2, settings=wrong)
        flags = ["--duration=2", "--set=sensors.enc_left.reversed=true", "--summary", self.folder / "check.json"]
        command("check", AXLE, AXLE_LOG, *flags)
        self.assertEqual(check.summary, json.loads((self.folder / "check.json").read_text()))
        self.assertEqual((check.verdict, check.findings[0].subjects[0]), ("unreliable", "enc_left"))
        self.assertEqual(sheave.run(AXLE, AXLE_LOG, settings=wrong | check.findings[0].settings).verdict, "sound")

    def test_a_comparison_gives_its_records(self):
        flags = ["--formulation=uk", "--filter=ekf,sqrt", "--seeds=3-4", "--duration=1", "--step=20ms"]
        command("compare", AXLE, *flags, "--sweep=sensors.*.counts_per_turn=50,500", "-o", self.folder / "table.json")
        options = {"formulations": "uk", "filters": ["ekf", "sqrt"], "seeds": range(3, 5), "duration": 1, "step": 0.02}
        comparison = sheave.compare(AXLE, sweep={"sensors.*.counts_per_turn": [50, 500]}, **options)
        expected = [record["velocity_error"] for record in json.loads((self.folder / "table.json").read_text())]
        self.assertEqual(list(comparison.to_pandas()["velocity_error"]), expected)
        self.assertIn(comparison.best, comparison.records)

    def test_a_run_can_be_a_rival(self):
        options = {"formulations": "uk", "filters": "ekf", "quantizations": "edge"}
        rivals = {"mine": sheave.run(AXLE, AXLE_LOG, settings={"solver.formulation": "uk"})}
        records = sheave.compare(AXLE, read_csv(AXLE_LOG), truth=AXLE_LOG, rivals=rivals, **options).records
        self.assertEqual(records[-1]["estimator"], "mine")
        self.assertAlmostEqual(records[-1]["position_error"], records[0]["position_error"], places=12)


class Columns(Case):
    def log(self, **columns):
        return {"t": np.arange(4) / 100, "push": np.zeros(4), "ticks": np.arange(4)} | columns

    def test_the_log_section_applies_to_arrays(self):
        model = CART | {
            "log": {"time": {"column": 2, "unit": "ms"}, "columns": {"push": {"from": 1, "unit": "kN"}, "ticks": 3}}
        }
        frame = pandas.DataFrame([[0.5, 10 * i, i] for i in range(4)])
        self.assert_same_rows(sheave.run(model, frame), sheave.run(CART, self.log(push=np.full(4, 500))))

    def test_counts_beyond_a_double_stay_exact(self):
        settings = {"sensors.ticks.zero": "unknown"}
        expected = sheave.run(CART, self.log(ticks=[0, 1, None, 3]), settings=settings)
        large = [2**60 + i for i in range(4)]
        gapped = [*large[:2], None, large[3]]
        kinds = [pandas.array(gapped, "Int64"), pandas.array(gapped, "UInt64"), pandas.Categorical(gapped), gapped]
        for ticks in [*kinds, [*large[:2], np.nan, large[3]], np.ma.MaskedArray(large, [0, 0, 1, 0])]:
            with self.subTest(repr(ticks)):
                self.assert_same_rows(sheave.run(CART, self.log(ticks=ticks), settings=settings), expected)

    def test_dates_serve_as_time_to_the_nanosecond(self):
        stamps = np.datetime64("2026-03-01T10:00:00.000000001") + np.arange(4) * np.timedelta64(10_000_001, "ns")
        zoned = pandas.DatetimeIndex(stamps).tz_localize("UTC").tz_convert("Asia/Tokyo")
        frame = pandas.DataFrame(self.log())
        for log in (self.log(t=stamps), frame.assign(t=zoned), frame.drop(columns="t").set_index(zoned)):
            result = sheave.run(CART, log)
            np.testing.assert_array_equal(result.times, stamps)
            self.assertEqual(result["t"][1], 0.010000001)
        self.assertEqual(sheave.run(CART, self.log(t=np.arange(4).astype("m8[ms]")))["t"][3], 0.003)

    def test_arrays_outlive_their_result_and_results_can_be_pickled(self):
        result = sheave.run(AXLE, AXLE_LOG, covariance=True)
        copy, kept = pickle.loads(pickle.dumps(result)), result["chassis.x"]
        x = result.states.index("chassis.x")
        np.testing.assert_allclose(result.covariance[:, x, x], result["chassis.x_sd"] ** 2)
        del result
        gc.collect()
        sheave.run(AXLE, AXLE_LOG, smooth=True)
        np.testing.assert_array_equal(kept, copy["chassis.x"])


class Mishaps(Case):
    def test_errors_carry_the_message(self):
        with self.assertRaisesRegex(sheave.BadInput, r"model:\d+:\d+: .*did you mean 'mass'"):
            sheave.run({"sheave": 1, "bodies": {"a": {"joint": "point", "mas": 1}}}, AXLE_LOG)
        with self.assertRaisesRegex(sheave.BadInput, "log:2.*ticks"):
            sheave.run(CART, {"t": [0, 1], "push": [0, 0], "ticks": [0, 0.5]})
        with self.assertRaisesRegex(KeyError, "columns=.*chassis.x"):
            sheave.run(AXLE, AXLE_LOG)["chassis.z"]

    def test_a_failed_estimate_leaves_its_rows(self):
        with self.assertRaises(sheave.EstimateFailed) as caught:
            sheave.run(
                CART | {"outputs": {"root": "sqrt(log.push)"}},
                {"t": [0, 1, 2], "push": [1, 1, -1], "ticks": [0, None, None]},
            )
        result = caught.exception.result
        self.assertEqual((list(result["root"]), result.verdict), ([1, 1], "unreliable"))

    def test_the_commands_warnings_are_pythons(self):
        with self.assertWarnsRegex(sheave.SheaveWarning, "ticks has no value") as caught:
            sheave.run(CART, {"t": [0, 1], "push": [0, 0], "ticks": [None, None]})
        self.assertEqual(caught.filename, __file__)

    def test_no_wrong_argument_does_worse_than_raise(self):
        wrongs = [
            None,
            "",
            "a\0b",
            b"\xff",
            -1,
            2**70,
            np.nan,
            [],
            [None],
            {},
            {"t": 3},
            {"t": [[0]]},
            {1: {}},
            object(),
        ]
        wrongs += [{"t": [0], "push": [0, 1]}, pandas.DataFrame(), pandas.DataFrame(columns=["t", "push", "ticks"])]
        log = {"t": np.arange(30) / 100, "push": np.zeros(30), "ticks": np.zeros(30)}
        calls = {
            sheave.run: ["model", "log", "truth", "columns", "settings", "start", "every", "output", "jobs"],
            sheave.simulate: ["log", "step", "seed"],
            sheave.check: ["log", "duration", "sweep", "jobs"],
            sheave.compare: ["rivals", "filters", "sweep", "position", "seeds", "mismatch"],
        }
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        self.enterContext(warnings.catch_warnings(action="ignore"))
        refusals = 0
        for function, names in calls.items():
            for name, wrong in ((name, wrong) for name in names for wrong in wrongs):
                try:
                    function(
                        **{"model": CART, "log": log, name: wrong}
                        | ({"duration": 0} if function is sheave.check else {})
                    )
                except (sheave.Error, TypeError, ValueError, AttributeError):
                    refusals += 1
        self.assertGreater(refusals, 250)

    def test_long_work_lets_other_threads_run_and_stops_on_ctrl_c(self):
        seen = []

        def interrupt_once_begun():
            while not seen:
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        threading.Thread(target=interrupt_once_begun, daemon=True).start()
        with self.assertRaises(KeyboardInterrupt):
            sheave.simulate(AXLE, duration=1e6, step=0.1, progress=lambda *shown: seen.append(shown))
        self.assertEqual(seen[0][0], "simulating")
        for worker in (thread for thread in threading.enumerate() if thread.name == "sheave"):
            worker.join(60)
            self.assertFalse(worker.is_alive())
