"""Results in a notebook."""

import contextlib
import inspect
import io
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
from support import AXLE, AXLE_LOG, CART, DRIVE, Case

import sheave
from sheave import _task


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.texts = {}, []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags[tag] = dict(attributes)

    def handle_data(self, text):
        self.texts.append(text)


class Showing(Case):
    def test_each_result_shows_its_figures_as_tables(self):
        simulation = sheave.simulate(DRIVE, duration=3, step=0.05)
        fit, run = sheave.fit(DRIVE, simulation), sheave.run(DRIVE, simulation)
        comparison = sheave.compare(AXLE, seeds=1, duration=0.5, filters="ekf")
        shown = [
            (simulation, simulation["chassis.x"][-1]),
            (run, run["chassis.x"][-1]),
            (fit, fit.values["track"]),
            (comparison, comparison.best["velocity_error"]),
            (sheave.check(AXLE, duration=0), 0.013),
        ]
        for result, figure in shown:
            with self.subTest(type(result).__name__):
                self.assertIn(f"{figure:.5g}", Page(result._repr_html_()).texts)
                self.assertIn(f"{figure:.5g}", str(result).split())
        self.assertIn("freedom", Page(shown[-1][0]._repr_html_()).texts)
        self.assertTrue(str(run).endswith(f"Verdict: {run.verdict}"))

    def test_the_error_budget_is_one_table(self):
        loose = {"tolerances.shaft": {"of": "elements.left.radius", "sd": "1%"}}
        run = sheave.run(AXLE, AXLE_LOG, settings=loose, stop=0.5)
        (budget,) = [block for block in str(run).split("\n\n") if "shaft" in block]
        first = run.summary["runs"][0]["budget"][0]
        self.assertEqual(budget.splitlines()[2].split()[:2], [first["name"], f"{first['sources'][0]['share']:.5g}"])

    def test_a_users_text_stays_text_and_the_report_shows_inline(self):
        path = self.folder / "<img src=x>\"'.csv"
        path.write_text("t,push,ticks\n0,0,0\n0.01,oops,0\n0.02,0,0\n")
        with self.assertWarns(sheave.SheaveWarning):
            run = sheave.run(CART, path, settings={"log.bad_rows": "skip"}, report=True)
        page = Page(run._repr_html_())
        self.assertNotIn("img", page.tags)
        self.assertIn(path.name, "".join(page.texts))
        frame = Page(run.report()._repr_html_()).tags
        self.assertEqual((list(frame), frame["iframe"]["srcdoc"]), (["iframe"], run.report().html))
        self.assertRaisesRegex(sheave.BadArgument, "report=True", sheave.run(AXLE, AXLE_LOG).report)

    def test_a_check_has_a_page_even_where_the_mechanism_cannot_be_assembled(self):
        model = self.folder / "rod.yaml"
        model.write_text("sheave: 1\nbodies: {cart: {joint: slide, mass: 1, start: {position: 1}}}\n"
                         "elements: {tie: {type: rod, from: [0, 0, 3], to: cart, length: 5}}\n")
        self.assertIn("Assembled start", sheave.check(model, duration=0.1, report=True).report().html)
        with self.assertRaisesRegex(sheave.BadInput, "cannot be assembled") as caught:
            sheave.check(model, settings={"elements.tie.length": 2}, report=True)
        self.assertIn("Failed start", caught.exception.result.report().html)

    def test_a_plot_has_the_estimate_its_band_and_the_truth(self):
        for duration in (1, 50):  # the longer one's band is thinned
            simulation = sheave.simulate(AXLE, duration=duration)
            run = sheave.run(AXLE, simulation)
            figure = run.plot("chassis.v?", sds=3, truth=simulation)
            self.assertEqual([plot.get_ylabel() for plot in figure.axes], ["chassis.vx (m/s)", "chassis.vy (m/s)"])
            estimate, truth = figure.axes[0].lines
            np.testing.assert_array_equal(estimate.get_ydata(), run["chassis.vx"])
            np.testing.assert_array_equal(truth.get_ydata(), simulation["chassis.vx"])
            band = figure.axes[0].collections[0].get_paths()[0].vertices[:, 1]
            self.assertEqual(band.max(), max(run["chassis.vx"] + 3 * run["chassis.vx_sd"]))
            self.assertEqual(band.min(), min(run["chassis.vx"] - 3 * run["chassis.vx_sd"]))

    def test_the_bar_shows_the_share_done_and_wipes_itself(self):
        with contextlib.redirect_stderr(io.StringIO()) as shown:
            bar = _task.Bar()
            bar("unwatched", 0.1)
            bar.due = 0
            bar("filtering", 0.5)
            bar.clear()
        self.assertRegex(shown.getvalue(), r"^\r\[#{12} {12}\]  50%  filtering\r {42}\r$")

    def test_pandas_and_matplotlib_are_optional(self):
        script = (
            "import sys; sys.modules.update(pandas=None, matplotlib=None, rosbags=None); import sheave; "
            f"run = sheave.run({str(AXLE)!r}, {str(AXLE_LOG)!r}); print(run); run.to_pandas()"
        )
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        self.assertIn("Verdict: sound", done.stdout)
        self.assertIn("ImportError: this needs pandas", done.stderr)

    def test_all_that_is_public_has_a_docstring(self):
        for thing in (getattr(sheave, name) for name in sheave.__all__):
            members = [member for name, member in vars(thing).items() if not name.startswith("_")]
            for each in [thing, *(m for m in members if inspect.isfunction(m) or isinstance(m, property))]:
                self.assertTrue(each.__doc__, each)
