"""The rig's picture: along a run, and at the start that check assembles. tests/test_drawing.c has its poses."""

import math
import re
import unittest
from collections import Counter
from pathlib import Path

from pages import PageTest, browser

# In a world whose y is up, a bob swings from (1, 3, 0) on 1.5 m of line, and is lifted and pulled by the log.
PENDULUM = """sheave: 1
gravity: [0, -9.81, 0]
bodies:
  bob: {joint: point, mass: 2, start: {position: [1, 1.5, 0]}}
elements:
  cord: {type: line, from: [1, 3, 0], to: bob, length: 1.5}
  hand: {type: force, at: bob, force: [0, log.lift, 0]}
sensors:
  constructor: {type: marker, at: bob, sd: 1 cm}
alarms:
  heavy: {of: cord.tension, above: 30}
simulate:
  inputs: {lift: 25 * (t > 2 and t < 2.5) - 15 * (t > 1 and t < 1.5)}
"""

# The anchor of `west` should be at x = -1.7.
MISPLACED = """sheave: 1
bodies:
  load: {joint: point, mass: 5, start: {position: [0, 0, 1]}}
elements:
  north: {type: line, from: [0, 2, 3], to: load, length: 2.9}
  east: {type: line, from: [1.7, -1, 3], to: load, length: 2.9}
  west: {type: line, from: [-7.1, -1, 3], to: load, length: 2.9}
"""

# A cart rolls along x at 20 m/s, at map coordinates.
CART = """sheave: 1
bodies:
  cart: {joint: planar, start: {position: [500000, 7000000, 0], angle: 0, velocity: [20, 0, 0], sd: 1e-3}}
elements:
  left: {type: wheel, body: cart, at: [0, 0.5, 0]}
  right: {type: wheel, body: cart, at: [0, -0.5, 0]}
"""

TETHERED = """sheave: 1
bodies:
  ball: {joint: point, mass: 1, start: {position: {value: [0, 0, 0], sd: [0.1, 0.3, 0.2]}}}
elements:
  tether: {type: spring, from: [3, 2, 1], to: ball, stiffness: 1}
"""

# The pixels of the picture, below its caption, that have a colour, as the box around them; or null.
BOX_OF = """color => {
    const canvas = document.querySelector(".rig-picture canvas"), xs = [], ys = [];
    const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    pen.drawImage(canvas, 0, 0);
    const {data} = pen.getImageData(0, 0, canvas.width, canvas.height);
    for (let i = 4 * 18 * canvas.width; i < data.length; i += 4) {
        if (color.every((value, k) => Math.abs(data[i + k] - value) < 12)) {
            xs.push(i / 4 % canvas.width);
            ys.push(Math.floor(i / 4 / canvas.width));
        }
    }
    return xs.length ? [extent(xs), extent(ys)] : null;
}"""
LINE, OVERLOADED, SLACK, TRUTH = [43, 57, 73], [194, 47, 47], [176, 125, 0], [247, 178, 103]
VIEW = 'document.querySelector(".rig").view'


def number(text: str) -> float:
    return float(text.replace("−", "-"))


class Rig(PageTest):
    def model(self, text: str) -> str:
        (self.folder / "rig.yaml").write_text(text)
        return "rig.yaml"

    def box_of(self, color: list[int]):
        return browser.evaluate(f"({BOX_OF})({color})")

    def rows(self, heading: str) -> dict[str, list[str]]:
        rows = browser.evaluate(f"""[...[...document.querySelectorAll(".rig table")]
            .find(table => table.textContent.startsWith({heading!r})).tBodies[0].rows]
            .map(row => [...row.cells].map(cell => cell.textContent))""")
        return {row[0]: row[1:] for row in rows}

    def seek(self, share: float) -> None:
        browser.evaluate(f"""{{ const slider = document.querySelector(".player input");
            slider.value = {share} * slider.max; slider.dispatchEvent(new Event("input")) }}""")

    def click(self, label: str) -> None:
        browser.evaluate(f"""[...document.querySelectorAll(".rig button")]
            .find(found => found.textContent.startsWith({label!r})).click()""")

    def on_screen(self, point: list[float]) -> list[float]:
        return browser.evaluate(f"{VIEW}.camera.project({point})")

    def test_a_run_follows_the_cursor_with_its_marks_and_its_truth(self) -> None:
        self.sheave("simulate", self.model(PENDULUM), "--duration", "4", "-o", "log.csv")
        (self.folder / "truth.csv").write_text("t,bob.x\n" + "".join(f"{i / 10},1.4\n" for i in range(8)))
        self.report("run", "rig.yaml", "log.csv", "--truth", "truth.csv", "--columns", "bob.x")
        self.assertEqual([number(text) for text in self.rows("Anchor")["cord"]], [1, 3, 0])

        self.seek(0.66 / 4)
        self.assertAlmostEqual(number(self.rows("Tension")["cord"][1].split()[0]), 2 * 9.81, delta=0.1)
        anchor, bob, true_bob = (self.on_screen(point) for point in ([1, 3, 0], [1, 1.5, 0], [1.4, 1.5, 0]))
        self.assertLess(anchor[1], bob[1] - 200, "y is not up")
        self.assertAlmostEqual(self.box_of(LINE)[1][0], anchor[1], delta=4)
        self.assertAlmostEqual(self.box_of(TRUTH)[0][1], true_bob[0] + 12, delta=3)
        self.assertEqual((self.box_of(OVERLOADED), self.box_of(SLACK)), (None, None))

        self.seek(1.25 / 4)
        self.assertEqual(self.rows("Tension")["cord"][0], "overloaded")
        self.assertGreater(self.box_of(OVERLOADED)[1][1] - self.box_of(OVERLOADED)[1][0], 200)
        self.assertIsNone(self.box_of(TRUTH), "the truth has ended")

        self.seek(2.5 / 4)
        self.assertEqual(self.rows("Tension")["cord"][0], "slack")
        self.assertAlmostEqual(number(self.rows("Body")["bob"][1]), 1.5 + (12.5 - 9.81) * 0.5**2 / 2, delta=0.02)
        self.assertIsNotNone(self.box_of(SLACK))

    def test_the_view_follows_a_vehicle_and_is_turned_by_mouse_keys_and_fingers(self) -> None:
        (self.folder / "log.csv").write_text("t\n" + "".join(f"{i / 10}\n" for i in range(201)))
        self.report("run", self.model(CART), "log.csv", "--columns", "cart.x")
        self.seek(0.75)
        self.assertAlmostEqual(number(self.rows("Body")["cart"][0]), 500300, delta=0.01)
        left, top, width, height = browser.evaluate("""{ const canvas = document.querySelector(".rig-picture canvas");
            canvas.scrollIntoView({block: "center"});
            const box = canvas.getBoundingClientRect(); [box.x, box.y, box.width, box.height] }""")
        middle, (x, y) = [500300, 7000000, 0], (left + width / 2, top + height / 2)
        self.assertLess(math.dist(self.on_screen(middle), [width / 2, height / 2]), 30)

        def ahead() -> list[float]:
            return [a - b for a, b in zip(self.on_screen([500301, 7000000, 0]), self.on_screen(middle), strict=True)]

        self.click("Top")
        metre = ahead()[0]
        for kind, across in ("Pressed", 0), ("Moved", 225), ("Released", 225):  # a quarter turn
            browser.mouse(kind, x + across, y)
        self.assertLess(math.dist(ahead(), [0, -metre]), 0.5)
        for key in ["ArrowLeft"] * 9 + ["+"]:
            browser.press(key)
        self.assertLess(math.dist(ahead(), [1.25 * metre, 0]), 0.5)
        self.assertEqual(self.texts(".player output"), ["15.00 s"], "the keys have moved the cursor too")

        for kind, apart in ("Start", 40), ("Move", 80), ("End", 0):
            fingers = [{"x": x + side * apart, "y": y, "id": side + 1} for side in (-1, 1) if apart]
            browser.call("Input.dispatchTouchEvent", type="touch" + kind, touchPoints=fingers)
        self.assertLess(math.dist(ahead(), [2.5 * metre, 0]), 0.5)

    def test_an_ellipse_reaches_two_sds(self) -> None:
        (self.folder / "log.csv").write_text("t\n0\n0.1\n")
        self.report("run", self.model(TETHERED), "log.csv", "--columns", "ball.x")
        self.click("Top")
        major, minor = browser.evaluate(f"""{{ const view = {VIEW}, pen = view.canvas.getContext("2d");
            let radii;
            pen.ellipse = (x, y, ...rest) => radii = rest.slice(0, 2);
            view.update();
            delete pen.ellipse;
            radii.map(radius => radius / view.camera.scale / view.magnification) }}""")
        self.assertAlmostEqual(major, 2 * 0.3, delta=0.005)
        self.assertAlmostEqual(minor, 2 * 0.1, delta=0.005)

    def test_check_plays_a_pendulum_at_its_own_frequency(self) -> None:
        self.report("check", self.model(PENDULUM), "--duration", "0.1")
        frequency = math.sqrt(9.81 / 1.5) / (2 * math.pi)
        self.assertEqual(self.texts("h1"), ["This model looks sound."])
        self.click(f"{frequency:.4g} Hz")
        self.assertTrue(browser.evaluate(f"{VIEW}.timeline.playing"))
        self.click("Pause")
        places = []
        for share in 0, 0.25, 0.5:
            browser.evaluate(f"{VIEW}.timeline.setTime({share / frequency})")
            places.append([number(text) for text in self.rows("Body")["bob"]])
        self.assertGreater(math.dist(places[0], places[2]), 0.15)
        self.assertLess(math.dist(places[1], [1, 1.5, 0]), 0.002)
        self.assertAlmostEqual(math.dist(places[2], [1, 3, 0]), 1.5, delta=0.002)

    def test_check_shows_the_anchor_that_keeps_a_rig_from_being_assembled(self) -> None:
        (self.folder / "log.csv").write_text("t\n0\n1\n")
        for log in [], ["log.csv"]:
            self.report("check", self.model(MISPLACED), *log, status=1)
            self.assertIn("cannot be assembled", self.texts(".findings li")[0])
            self.assertEqual(self.rows("Not met"), {"west": [f"{math.hypot(7.1, 1, 2) - 2.9:.3g} m"]})
            self.assertAlmostEqual(self.box_of(OVERLOADED)[0][0], self.on_screen([-7.1, -1, 3])[0], delta=5)

    def test_a_model_with_no_geometry_has_no_picture(self) -> None:
        self.report("check", self.model("sheave: 1\nsignals: {level: {acceleration: {white: 1}}}\n"
                                        "simulate: {signals: {level: sin(t)}}\n"))
        self.assertEqual(self.texts(".rig"), [])
        self.assertIn("nothing to draw", " ".join(self.texts(".findings li")))


class Scripts(unittest.TestCase):
    def test_no_script_replaces_a_function_of_another(self) -> None:
        scripts = "".join(path.read_text() for path in Path("estimators/report/page").glob("*.js"))
        counts = Counter(re.findall(r"^function (\w+)", scripts, re.MULTILINE))
        self.assertEqual([name for name, count in counts.items() if count > 1], [])
