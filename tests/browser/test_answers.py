"""The questions that a page answers in words, with no hovering."""

import re
import shutil
from pathlib import Path

from pages import AXLE, CROWFOOT, DATASETS, PageTest, browser

CONICAL = Path("tests/support/conical.yaml").resolve()

RIPPLES = """sheave: 1
signals: {level: {acceleration: {white: 1}}}
outputs:
  load: {value: 16000 + 3000 * sin(4 * pi * t), unit: N}
  shaft: {value: 25 * t + 0.01 * sin(4 * pi * t), unit: rad}
"""

# What the first chart of curves draws when it is painted again: its texts, and its curves' colours from the bottom up.
PAINTED = """(() => {
    const [stroke, text] = [strokeLine, write], found = {curves: [], texts: []};
    strokeLine = (pen, points, color) => points.length > 2 && found.curves.push(PALETTE.indexOf(color));
    write = (pen, words) => found.texts.push(words);
    document.querySelector("main > .blocks canvas").repaint();
    [strokeLine, write] = [stroke, text];
    document.querySelector("main > .blocks canvas").repaint();
    return found;
})()"""


class Answers(PageTest):
    def facts(self) -> dict[str, str]:
        return dict(zip(self.texts("dt"), self.texts("dd"), strict=True))

    def test_lines_and_alarms_are_told_of_whatever_the_columns(self) -> None:
        lift = "simulate.inputs.fz=-200 + 230 * exp(-(4 * (t - 1))^2)"
        self.sheave("simulate", CROWFOOT, "--duration", "2", "--set", lift, "-o", "log.csv")
        self.report("run", CROWFOOT, "log.csv", "--columns", "point.z",
                    "--set", "alarms={snatch: {of: line1.impulse, above: 0.1}, far: {of: point.x, above: 3}}")
        for line in self.table("Lines").values():
            self.assertRegex(line["Peak tension"], r"^[\d.]+ ± [\d.]+ N at [\d.]+ s$")
        line = self.table("Lines")["line1"]
        self.assertRegex(line["Largest snatch"], r"^[\d.]+ ± [\d.]+ N s at 1\.\d+ s$")
        self.assertRegex(line["When slack"], r"^0\.\d+ to 1\.\d+ s")
        self.assertIn("snatch is given as an impulse", self.texts("main")[0])
        alarms = self.table("Alarms")
        self.assertRegex(alarms["snatch"]["Raised"], r"^\d times?, ")
        self.assertEqual(alarms["far"]["Raised"], "never")
        self.assertRegex(alarms["far"]["Extreme"], r"^0\.\d+ ± [\d.]+ m at ")
        self.assertEqual(self.facts()["Orbits and vibrations"], "none found")
        self.assertEqual([title for title in self.texts("figure:has(.plot) h3") if "enc" not in title], ["point.z (m)"])

    def test_a_bob_and_the_centroid_have_their_orbits_and_spectra_and_a_budget(self) -> None:
        self.sheave("simulate", CONICAL, "--duration", "12", "--step", "20ms", "-o", "log.csv")
        self.report("run", CONICAL, "log.csv", "--columns", "bob.x,bob.y,weight.z",
                    "--set", "tolerances.strap={of: elements.strap.length, sd: 1 mm}")
        orbits = self.table("Orbits and vibrations")
        self.assertEqual(list(orbits), ["the centroid", "bob"])
        self.assertEqual([orbits["the centroid"][key] for key in ("Motion", "Frequency", "Size", "Centre")],
                         ["circles about +z", "0.361 Hz", "150 mm × 150 mm", "x 3.00, y 0.00, z -1.23 m"])
        self.assertRegex(orbits["bob"]["Steadiness"], r"^steady within 0\.[01]%$")
        self.assertLessEqual({"Spectrum of the centroid", "Spectrum of bob"}, self.drawn_figures().keys())
        self.assertIn("centre of its orbit", self.texts(".keys span"))
        self.assertIn("strap", self.table("Error budget")["weight.z"]["Largest source"])

    def test_a_centre_has_the_unit_of_its_size_unless_it_travels(self) -> None:
        (self.folder / "rig.yaml").write_text(RIPPLES)
        (self.folder / "log.csv").write_text("t\n" + "".join(f"{i / 50}\n" for i in range(500)))
        self.report("run", "rig.yaml", "log.csv", "--columns", "load,shaft")
        found = {name: [row[key] for key in ("Frequency", "Size", "Centre")]
                 for name, row in self.table("Orbits and vibrations").items()}
        self.assertEqual(found, {"load": ["2 Hz", "3 kN", "16.0 kN"], "shaft": ["2 Hz", "10 mrad", "travels"]})

    def test_a_fit_gives_its_gain_on_held_out_data_and_every_log(self) -> None:
        rig, logs = DATASETS / "differential-drive", [f"{name}.csv" for name in "abcde"]
        for log in logs:
            shutil.copy(rig / "log.csv", self.folder / log)
        self.report("fit", rig / "model.yaml", *logs)
        self.assertIn("track (m)", self.texts("main > .blocks td"))
        self.assertLessEqual({"Fitted values with their 95% intervals", "The search", "Plan, x–y"},
                             self.drawn_figures().keys())
        self.assertEqual(self.texts(".runs a"), logs)
        self.assertIn("innovations", self.texts("nav + .verdict li")[0])
        percent = re.search(r"the fit cut .* by (\d+)%", self.remarks).group(1)
        self.assertEqual(self.facts()["Error on held-out data"], f"-{percent}%")
        for sensor in self.table("What the fit gained on held-out data").values():
            self.assertRegex(sensor["change"], r"^[-+]\d+%$")

    def test_a_sweep_names_the_choice_and_its_gain_and_shows_the_best_run(self) -> None:
        self.report("compare", AXLE, "--duration", "1", "--seeds", "1", "--formulation", "uk,ukp", "--filter", "ekf",
                    "--quantization", "edge", "--sweep", "sensors.*.counts_per_turn=30,360,4096")
        self.assertEqual(self.facts()["Choose"], "uk ekf edge")
        self.assertRegex(self.texts("main > .verdict")[0], r"From 30 to 4096, counts_per_turn cuts the velocity error")
        self.assertRegex(self.table("What sensors.*.counts_per_turn buys")["4096"]["change"],
                         r"^[-+]\d+%$|^none clear$")
        self.assertEqual(self.texts(".picker"), ["Run: uk ekf edge, counts_per_turn=4096, seed 1"])
        painted = browser.evaluate(PAINTED)
        self.assertEqual(painted["texts"][:4], ["30", "360", "4096", "sensors.*.counts_per_turn"])
        self.assertEqual(painted["curves"][-1], 0)
        self.assertEqual(self.texts("main > .blocks .keys span")[:3],
                         ["uk ekf edge (the choice)", "differences", "tracker"])
        self.assertIn("Under uk ekf edge: ukp ekf edge.", self.texts("main > .blocks figure .note")[0])
