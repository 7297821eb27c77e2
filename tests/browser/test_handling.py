"""Zooming, reading, saving and printing a report, and going from run to run."""

import csv
import io
import re
import time
import zlib

from pages import AXLE, AXLE_LOG, ONE_FILTER, PageTest, browser

SMALL = ["--columns", "chassis.x,chassis.y,chassis.vx"]

# The labels of one axis of each plot.
LABELS = """[...document.querySelectorAll(".plot")].map(plot =>
    [...plot.querySelectorAll(".dygraph-axis-label-%s")].map(label => label.textContent))"""

# Keeps what is on the page once its own script has made it ready for the printer.
AS_PRINTED = """addEventListener("beforeprint", () => {
    const right = found => found.getBoundingClientRect().right, all = what => [...document.querySelectorAll(what)];
    const stretch = canvas => canvas.clientWidth / canvas.width / (canvas.clientHeight / canvas.height);
    window.printed = {
        widest: Math.max(...all("td, canvas").map(right)) - document.querySelector("main").getBoundingClientRect().left,
        stretches: all(".drawing, .cover").map(stretch)};
})"""

# Where the first plot's band begins and ends, from the top, and where each label of its values stands.
BAND_AND_LABELS = """{
    const plot = document.querySelector(".plot"), canvas = plot.querySelector("canvas"), ys = [];
    const {data} = canvas.getContext("2d").getImageData(canvas.width * 0.6, 0, 1, canvas.height);
    for (let y = 0; y < canvas.height; y++)
        if (data[4 * y + 2] > data[4 * y] + 80)
            ys.push(y + canvas.getBoundingClientRect().top);
    const middle = box => box.top + box.height / 2, labels = [...plot.querySelectorAll(".dygraph-axis-label-y")];
    [extent(ys), Object.fromEntries(labels.map(label => [label.textContent, middle(label.getBoundingClientRect())]))]
}"""

# The numbers of dark and of blue pixels in a canvas or a picture.
INK = """source => {
    const pen = new OffscreenCanvas(source.width, source.height).getContext("2d");
    pen.drawImage(source, 0, 0);
    const {data} = pen.getImageData(0, 0, source.width, source.height), found = {grey: 0, blue: 0, clear: 0};
    for (let i = 0; i < data.length; i += 4) {
        found.grey += data[i + 3] > 200 && data[i + 2] < 125 && data[i] < 125;
        found.blue += data[i + 2] > data[i] + 80;
        found.clear += data[i + 3] < 255;
    }
    return found;
}"""


def number(label: str) -> float:
    return float(label.removesuffix(" s").replace("−", "-"))


def printed_plots(pdf: bytes) -> int:
    """The number of pictures in a PDF that hold a line in the estimate's blue."""
    pictures = re.finditer(rb"/Subtype /Image[^>]*?/Length (\d+)>> stream\n", pdf)
    pixels = (zlib.decompress(pdf[found.end():found.end() + int(found[1])]) for found in pictures)
    return sum(bytes.fromhex("1565c0") in colours for colours in pixels)


class Plots(PageTest):
    def axle(self, **changes) -> None:
        """With a truth of three columns. Each change makes a column's value from the row's time and its true value."""
        with AXLE_LOG.open() as log, (self.folder / "truth.csv").open("w") as truth:
            print("t,chassis.x,chassis.y,chassis.vx", file=truth)
            for row in csv.DictReader(log):
                values = [changes.get(axis, lambda t, value: value)(float(row["t"]), float(row["chassis." + axis]))
                          for axis in ("x", "y", "vx")]
                print(row["t"], *values, sep=",", file=truth)
        self.report("run", AXLE, AXLE_LOG, "--truth", "truth.csv", *SMALL)

    def point(self, across: float, down: float) -> tuple[float, float]:
        """On the screen, from shares of the first plot's size."""
        x, y, width, height = browser.evaluate("""{ const plot = document.querySelector(".plot");
            plot.scrollIntoView({block: "center"});
            const box = plot.getBoundingClientRect(); [box.x, box.y, box.width, box.height] }""")
        return x + across * width, y + down * height

    def drag(self, start: tuple[float, float], end: tuple[float, float], shift: bool = False) -> None:
        start, end = self.point(*start), self.point(*end)
        for kind, point in ("Pressed", start), ("Moved", end), ("Released", end):
            browser.mouse(kind, *point, shift=shift)

    def times(self) -> list[float]:
        """The labels of the time axes, which must all tell of the same span."""
        plots = [[number(label) for label in labels] for labels in browser.evaluate(LABELS % "x")]
        self.assertLess(max(labels[0] for labels in plots), min(labels[-1] for labels in plots), plots)
        return plots[0]

    def whole_run(self, then: str):
        return browser.evaluate(f"document.querySelector('nav > button').{then}")

    def test_plots_zoom_and_pan_together_and_stay_within_the_run(self) -> None:
        self.axle()
        self.assertEqual(self.texts("h1"), ["This estimate looks sound."])
        whole = self.times()
        self.drag((0.5, 0.3), (0.6, 0.3))
        zoomed = self.times()
        self.assertTrue(1.5 < zoomed[0] < zoomed[-1] < 3.5, zoomed)
        self.drag((0.2, 0.3), (1.6, -0.4), shift=True)  # it ends outside the plot
        self.assertLess(self.times()[-1], zoomed[0])
        for _ in range(3):
            self.drag((0.2, 0.3), (2.0, 0.3), shift=True)
        self.assertEqual(self.times()[0], 0)
        self.whole_run("click()")
        self.assertEqual(self.times(), whole)

    def test_whole_run_undoes_a_vertical_zoom_whose_labels_are_whole(self) -> None:
        self.axle()
        before = browser.evaluate(LABELS % "y")
        self.assertTrue(self.whole_run("disabled"))
        for _ in range(5):
            self.drag((0.6, 0.3), (0.6, 0.4))
        zoomed = browser.evaluate(LABELS % "y")
        self.assertEqual(zoomed[1:], before[1:])
        self.assertGreater(max(map(len, zoomed[0])), 6, zoomed[0])
        self.assertEqual(browser.evaluate("""[...document.querySelectorAll(".dygraph-axis-label-y")]
            .filter(label => label.scrollWidth > label.clientWidth).map(label => label.textContent)"""), [])
        self.assertFalse(self.whole_run("disabled"))
        self.whole_run("click()")
        self.assertEqual(browser.evaluate(LABELS % "y"), before)

    def test_the_readout_has_units_the_truth_and_no_idle_digits(self) -> None:
        self.axle()
        browser.mouse("Moved", *self.point(0.5, 0.3), clicks=0)
        browser.settle()
        readouts = self.texts("figure output")
        found = re.fullmatch(r"(2\.\d+) s: (\d\.\d+) m, sd (0\.0*[1-9]\d) m, truth (\d\.\d+) m", readouts[0])
        self.assertTrue(found, readouts[0])
        moment, value, sd, truth = found.groups()
        self.assertEqual([len(value), len(truth)], [len(sd)] * 2)
        with AXLE_LOG.open() as log:
            row = next(row for row in csv.DictReader(log) if float(row["t"]) == float(moment))
        self.assertEqual(truth, f"{float(row['chassis.x']):.{len(sd) - 2}f}")
        self.assertTrue(readouts[2].startswith(f"{moment} s: "), readouts[2])

    def test_errors_have_their_own_legend_and_like_quantities_one_unit(self) -> None:
        self.axle(y=lambda t, y: y + 2)
        self.assertIn("truth", self.texts("section:has(.plot) > .keys span"))
        browser.evaluate("document.querySelectorAll('.choice button')[1].click()")
        self.assertEqual(self.texts("section:has(.plot) > .keys span")[:3],
                         ["estimate − truth", "± 2 sd", "estimate − truth"])
        self.assertEqual(self.texts("figure:has(.plot) h3")[:3],
                         ["chassis.x − truth (m)", "chassis.y − truth (m)", "chassis.vx − truth (mm/s)"])
        errors = self.table("Errors against the truth")
        self.assertEqual(errors["chassis.x"]["RMS error"].split()[1], errors["chassis.y"]["RMS error"].split()[1])
        self.assertNotRegex(self.texts("main")[0], r"\d u(m|s|rad)")

    def test_a_spike_in_the_truth_is_told_of_and_flattens_nothing(self) -> None:
        self.axle()
        path = "document.querySelector('.layers:has(.drawing) .marker').style.translate"
        usual = browser.evaluate(LABELS % "y")[0], browser.evaluate(path)
        self.axle(x=lambda t, x: 999 if t == 2 else x)
        self.assertEqual((browser.evaluate(LABELS % "y")[0], browser.evaluate(path)), usual)
        self.assertEqual(self.texts("figure:has(.plot) .note")[:2],
                         ["Off the axis: the truth reaches 999 m at 2 s.", ""])
        browser.press("e")
        self.assertEqual(self.texts("figure:has(.plot) h3")[0], "chassis.x − truth (mm)")

    def test_the_keyboard_moves_zooms_pans_and_plays(self) -> None:
        self.axle()
        browser.mouse("Moved", 0, 0, clicks=0)
        whole = self.times()
        for key in "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft":
            browser.press(key)
        self.assertEqual(self.texts(".clock"), ["0.100 s"])
        self.assertTrue(self.texts("figure output")[0].startswith("0.1 s: "))
        browser.press("+")
        browser.press("+")
        zoomed = self.times()
        self.assertLess(zoomed[-1], 1.4)
        browser.press("ArrowRight", shift=True)
        self.assertGreater(self.times()[-1], zoomed[-1])
        browser.press("0")
        self.assertEqual(self.times(), whole)
        parked = number(self.texts(".clock")[0])
        browser.press("p")
        browser.settle()
        browser.settle()
        browser.press("p")
        self.assertGreater(number(self.texts(".clock")[0]), parked)
        self.assertEqual(self.texts(".player button"), ["Play"])

    def test_a_band_reaches_two_sds_to_each_side(self) -> None:
        (self.folder / "rig.yaml").write_text("sheave: 1\nparameters: {level: {value: 10, sd: 1}}\n")
        (self.folder / "log.csv").write_text("t\n0\n1\n2\n")
        self.report("run", "rig.yaml", "log.csv")
        band, labels = browser.evaluate(BAND_AND_LABELS)
        self.assertAlmostEqual(band[0], labels["12"], delta=3)
        self.assertAlmostEqual(band[1], labels["8"], delta=3)

    def test_of_many_plots_the_far_ones_are_drawn_when_reached_with_the_present_zoom(self) -> None:
        waves = ", ".join(f"wave{i}: sin({i} + t)" for i in range(90))
        self.report("run", AXLE, AXLE_LOG, "--set", f"outputs={{{waves}}}", "--columns", "wave*")
        self.assertEqual(browser.evaluate(LABELS % "x")[-1], [])
        browser.press("+")
        browser.evaluate("[...document.querySelectorAll('.plot')].at(-1).scrollIntoView()")
        browser.settle()
        browser.settle()
        first, *_, last = browser.evaluate(LABELS % "x")
        self.assertEqual(last, first)
        self.assertLess(number(last[-1]), 2.6)

    def saved(self, label: str, name: str) -> bytes:
        browser.evaluate(f"""[...document.querySelectorAll("figure:has(.plot) button")]
            .find(button => button.textContent === {label!r}).click()""")
        for _ in range(1200):
            if (self.folder / name).exists() and (self.folder / name).stat().st_size:
                break
            time.sleep(0.05)
        return (self.folder / name).read_bytes()

    def test_a_plot_is_saved_as_numbers_and_as_a_picture(self) -> None:
        self.report("run", AXLE, AXLE_LOG, "-o", "result.csv", *SMALL)
        browser.call("Page.setDownloadBehavior", behavior="allow", downloadPath=str(self.folder))
        headings, *rows = csv.reader(io.StringIO(self.saved("CSV", "chassis.x.csv").decode()))
        self.assertEqual(headings, ["t (s)", "estimate (m)", "estimate sd (m)"])
        with (self.folder / "result.csv").open() as result:
            for row, expected in zip(rows, csv.DictReader(result), strict=True):
                self.assertEqual(float(row[0]), float(expected["t"]))
                self.assertAlmostEqual(float(row[1]), float(expected["chassis.x"]), 5)
        picture = list(self.saved("PNG", "chassis.x.png"))
        by_button = browser.evaluate(f"createImageBitmap(new Blob([new Uint8Array({picture})])).then({INK})")

        browser.open(self.page)
        by_menu = browser.evaluate(f"""{{ const top = document.elementFromPoint{self.point(0.5, 0.5)};
            top.dispatchEvent(new MouseEvent("contextmenu")); ({INK})(top) }}""")
        for ink in by_button, by_menu:
            self.assertGreater(ink["blue"], 200)
            self.assertGreater(ink["grey"], 100, "the labels are missing")
            self.assertEqual(ink["clear"], 0)

    def test_paper_holds_wide_tables_and_plots_and_keeps_paths_in_shape(self) -> None:
        sweeps = ["--sweep", "solver.max_step=0.00100000000001", "--sweep", "filter.gate=0.99999999999999",
                  "--sweep", "filter.max_gap=100.00000000000001"]
        self.report("compare", AXLE, "--duration", "1", "--seeds", "2", *ONE_FILTER, *sweeps)
        on_screen = browser.evaluate("document.querySelector('.plot canvas').clientWidth")
        browser.evaluate(AS_PRINTED)
        self.assertEqual(printed_plots(browser.print()), len(self.texts(".plot")))
        printed = browser.evaluate("printed")
        self.assertLess(printed["widest"], (8.27 - 2 * 0.4) * 96)
        self.assertEqual({round(stretch, 2) for stretch in printed["stretches"]}, {1})
        self.point(0, 0)
        browser.settle()
        browser.settle()
        self.assertEqual(browser.evaluate("document.querySelector('.plot canvas').clientWidth"), on_screen)


class Runs(PageTest):
    def shown(self) -> tuple[str, str, str]:
        """The name in the bar, the verdict under it, and the number of rows that is given with that."""
        name = browser.evaluate("document.querySelector('.picker select').selectedOptions[0].text")
        return name, self.texts("nav + .verdict h2")[0], self.texts("nav + .verdict div:has(dt)")[-2]

    def test_each_run_has_a_verdict_a_name_in_view_and_an_address(self) -> None:
        (self.folder / "short.csv").write_text("".join(AXLE_LOG.read_text().splitlines(True)[:101]))
        self.reverse_left_counts("wrong.csv")
        self.report("run", AXLE, "short.csv", "wrong.csv", "--set", "elements.*.unknown.walk=0.001", *SMALL)
        self.assertEqual(self.texts(".runs li.good a") + self.texts(".runs li.bad a"), ["short.csv", "wrong.csv"])
        first = self.shown()
        self.assertEqual(first[:2], ("✓ short.csv", "short.csv: This estimate looks sound."))

        browser.evaluate("""{ const picker = document.querySelector(".picker select");
            picker.selectedIndex = 1; picker.dispatchEvent(new Event("change")) }""")
        browser.settle()
        second = self.shown()
        self.assertEqual(second[:2], ("✕ wrong.csv", "wrong.csv: Do not rely on this estimate."))
        self.assertNotEqual(first[2], second[2])
        self.assertEqual(browser.evaluate("location.hash"), "#run=2")
        self.assertEqual(browser.evaluate("""scrollTo(0, 1e6);
            Math.floor(document.querySelector(".picker").getBoundingClientRect().top / 30)"""), 0)

        browser.call("Page.reload")
        browser.wait_for_load()
        self.assertEqual(self.shown(), second)
        browser.evaluate("new Promise(done => { addEventListener('hashchange', () => done()); history.back() })")
        self.assertEqual(self.shown(), first)
