"""What the tests of pages share, the browser included. With SCREENSHOTS=FOLDER, a picture of each page is kept."""

import atexit
import csv
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from chromium import Chromium

SHEAVE = os.environ["SHEAVE"]
DATASETS = Path("datasets").resolve()
AXLE, AXLE_LOG = DATASETS / "axle/model.yaml", DATASETS / "axle/log.csv"
CROWFOOT = DATASETS / "crowfoot/model.yaml"
ONE_FILTER = ["--formulation", "uk", "--filter", "ekf"]

# For each figure: how many of its pixels have the colours of the estimate, the truth and slack, and its axes' labels.
# The bars of a chart of spans count as orange.
FIGURES = """Object.fromEntries([...document.querySelectorAll("figure")].map(figure => {
    const found = {blue: 0, orange: 0, yellow: 0, labels: [...figure.querySelectorAll(".dygraph-axis-label")]
        .map(label => label.textContent)};
    for (const canvas of figure.querySelectorAll("canvas")) {
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        const {data} = copy.getImageData(0, 0, canvas.width, canvas.height);
        for (let i = 0; i < data.length; i += 4) {
            const [red, green, blue, alpha] = data.subarray(i, i + 4);
            found.blue += alpha > 100 && blue > red + 80;
            found.orange += alpha > 100 && red > blue + 80;
            found.yellow += alpha > 30 && alpha < 100 && red > 200 && blue < 30;
        }
    }
    return [figure.querySelector("h3").textContent, found];
}))"""

browser = Chromium()
atexit.register(browser.close)


class PageTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.page = self.folder / "page.html"

    def tearDown(self) -> None:
        if folder := os.environ.get("SCREENSHOTS"):
            browser.screenshot(Path(folder) / f"{self.id().split('.test_')[1]}.png")
        self.assertEqual(browser.problems, [])
        fetched = {url.split("#")[0] for url in browser.requests if not url.startswith(("data:", "blob:"))}
        self.assertEqual(fetched, {self.page.as_uri()})

    def sheave(self, *words: str | Path, status: int = 0) -> str:
        done = subprocess.run([SHEAVE, *words], cwd=self.folder, capture_output=True, text=True, errors="replace")
        self.assertEqual(done.returncode, status, done.stderr)
        self.remarks = done.stderr
        return done.stdout

    def report(self, *words: str | Path, status: int = 0) -> str:
        printed = self.sheave(*words, "--report", self.page, status=status)
        browser.open(self.page)
        return printed

    def texts(self, selector: str) -> list[str]:
        return browser.evaluate(f"[...document.querySelectorAll({selector!r})].map(found => found.textContent)")

    def table(self, title: str) -> dict[str, dict[str, str]]:
        """By the first cell of each row, and then by heading."""
        headings, *rows = browser.evaluate(f"""[...[...document.querySelectorAll("h3")]
            .find(heading => heading.textContent === {title!r}).parentNode.querySelectorAll("tr")]
            .map(row => [...row.cells].map(cell => cell.textContent))""")
        return {row[0]: dict(zip(headings, row, strict=True)) for row in rows}

    def drawn_figures(self) -> Any:
        browser.evaluate("document.querySelectorAll('details').forEach(folded => folded.open = true)")
        browser.settle()
        figures = browser.evaluate(FIGURES)
        self.assertTrue(figures)
        for title, figure in figures.items():
            self.assertGreater(figure["orange" if title.startswith("When ") else "blue"], 20, f"{title} is empty")
        return figures

    def reverse_left_counts(self, name: str) -> None:
        with AXLE_LOG.open() as old, (self.folder / name).open("w") as new:
            rows = list(csv.DictReader(old))
            writer = csv.DictWriter(new, rows[0].keys())
            writer.writeheader()
            writer.writerows({**row, "enc_left": -int(row["enc_left"])} for row in rows)
