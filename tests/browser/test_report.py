"""The reports of run, compare and fit, as a browser shows them."""

import os
import re
import shutil

from pages import AXLE, AXLE_LOG, CROWFOOT, DATASETS, ONE_FILTER, PageTest, browser


class Reports(PageTest):
    def test_a_run_shows_its_verdict_paths_traces_and_slack(self) -> None:
        lift = "simulate.inputs.fz=-200 + 230 * exp(-(4 * (t - 3))^2)"
        self.sheave("simulate", CROWFOOT, "--duration", "6", "--set", lift, "-o", "log.csv")
        self.report("run", CROWFOOT, "log.csv", "--truth", "log.csv")
        self.assertIn("went slack", self.texts(".verdict")[0])
        self.assertEqual(self.texts("h2")[:5], ["Path", "Positions", "Velocities", "Tensions", "Innovations"])
        figures = self.drawn_figures()
        for title in "Plan, x–y", "Elevation, x–z", "point.z (m)", "point.vx (m/s)", "line1.tension (N)":
            self.assertGreater(figures[title]["orange"], 100, f"{title} lacks the truth")
        self.assertGreater(figures["line1.tension (N)"]["yellow"], 100)
        self.assertEqual(figures["point.z (m)"]["yellow"], 0)
        self.assertIn("4 s", figures["enc1 (mm)"]["labels"])

    def test_a_wrong_sign_is_called_out(self) -> None:
        self.reverse_left_counts("log.csv")
        self.report("run", AXLE, "log.csv", "--set", "elements.*.unknown.walk=0.001")
        self.assertEqual(self.texts(".verdict.bad h1"), ["Do not rely on this estimate."])
        self.assertIn("enc_left", self.texts("li.bad")[0])

    def test_a_failed_run_still_has_a_page(self) -> None:
        (self.folder / "log.csv").write_text("t,tau_left,tau_right,enc_left,enc_right\n0,1e300,0,0,0\n1,0,0,0,0\n")
        self.report("run", AXLE, "log.csv", status=3)
        self.assertRegex(self.texts("li.bad")[0], r"^log\.csv:\d: ")

    def test_parameters_settle(self) -> None:
        rig = DATASETS / "cable-robot"
        self.report("run", rig / "two-encoders.yaml", rig / "log.csv", "--smooth", "--columns", "mass.value")
        self.assertIn("Parameters", self.texts("h2"))
        self.assertTrue(any(title.startswith("mass.value") for title in self.drawn_figures()))

    def test_a_comparison_shows_the_printed_table_and_its_charts(self) -> None:
        printed = self.report("compare", AXLE, "--duration", "2", "--set", "simulate.disturbances=true", *ONE_FILTER)
        printed = re.sub(r"(?<=\d) u", " µ", printed)
        self.assertIn(self.texts("h1")[0], printed)
        self.assertIn("".join(self.texts("main > .blocks td")).replace(" ", ""), "".join(printed.split()))
        self.assertEqual(self.texts("main > .blocks td:first-child"),
                         ["uk ekf edge", "uk ekf gaussian", "differences", "tracker"])
        self.assertLessEqual({"Position error", "Velocity error", "Time per step", "Plan, x–y"},
                             self.drawn_figures().keys())

    def test_a_sweep_shows_the_range_over_the_seeds(self) -> None:
        self.report("compare", AXLE, "--duration", "2", "--seeds", "3", "--set", "simulate.disturbances=true",
                    *ONE_FILTER, "--sweep", "sensors.*.counts_per_turn=30,300")
        self.assertIn("over the seeds", self.texts("main > .blocks figure .note")[0])
        upright = browser.evaluate("""(() => {
            const original = strokeLine, lines = [], canvas = document.querySelector("main > .blocks canvas");
            strokeLine = (pen, points, color) => lines.push({points, color});
            canvas.repaint();
            strokeLine = original;
            canvas.repaint();
            const isUpright = ([from, to]) => from[0] === to[0] && from[1] > to[1];
            return lines.filter(line => line.color === PALETTE[0] && isUpright(line.points)).length;
        })()""")
        self.assertEqual(upright, 2)

    def test_names_stay_text(self) -> None:
        name = "<img src=x onerror=console.log(1)><!--<script>&amp; %41+@ é"
        shutil.copy(AXLE, self.folder / f"{name}.yaml")
        (self.folder / f"{name}<").mkdir()
        log = f"{name}</script>.csv"
        shutil.copy(AXLE_LOG, self.folder / log)
        for words in ["run"], ["compare", *ONE_FILTER, "--result", log]:
            self.report(words[0], f"{name}.yaml", log, "--truth", log, *words[1:])
            self.assertEqual(browser.evaluate("document.title"), f"sheave {words[0]}: {name}.yaml")
            self.assertIn(log, "".join(self.texts(".subject, td")))
            self.assertEqual(browser.evaluate("[document.images.length, document.scripts.length]"), [0, 3])
            self.drawn_figures()

    def test_a_name_need_not_be_utf8(self) -> None:
        log = os.fsdecode(b"f\xf8r.csv")
        shutil.copy(AXLE_LOG, self.folder / log)
        self.report("run", AXLE, log)
        self.assertIn("f\ufffdr.csv", self.texts(".subject")[0])

    def test_a_million_rows_stay_small_and_keep_a_peak_of_one_row(self) -> None:
        blip = ["--set", "outputs.blip=sin(t) + 70 * (abs(t - 612.345) < 0.0004)"]
        self.sheave("simulate", AXLE, "--duration", "1000", "--step", "1ms", "--columns", "chassis.*", "-o", "log.h5")
        self.report("run", AXLE, "log.h5", "--truth", "log.h5", *blip)
        self.assertLess(self.page.stat().st_size, 5_000_000)
        self.assertIn("1000001", self.texts(".facts dd"))
        self.assertIn("60", self.drawn_figures()["blip"]["labels"])

    def test_a_narrow_window_needs_no_scrolling_sideways(self) -> None:
        self.report("compare", AXLE, AXLE_LOG, "--truth", AXLE_LOG, *ONE_FILTER)
        browser.open(self.page, width=400)
        self.drawn_figures()
        self.assertEqual(browser.evaluate("document.documentElement.scrollWidth"), 400)
