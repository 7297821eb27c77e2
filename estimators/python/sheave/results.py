"""What the work concluded."""

from __future__ import annotations

import html
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from . import _display
from ._library import Handle, decode, workbench
from .errors import BadArgument
from .model import Model

if TYPE_CHECKING:
    import pandas

_SUMMARY, _REPORT, _MODEL = range(3)  # of sheave_document


def _document(handle: Handle, which: int) -> str | None:
    text = workbench.sheave_result_document(handle, which)
    return None if text is None else decode(text)


@dataclass(frozen=True)
class Finding:
    """One conclusion.

    Its `kind` never changes. Its `grade` is "good", "note", "care" or "unreliable". `subjects` are the model's names
    for the parts concerned. `settings` mend it, and can be given to any call. `time` is when it began, if known.
    """

    kind: str
    grade: str
    text: str
    subjects: tuple[str, ...]
    settings: dict[str, str]
    time: float | None

    def __str__(self) -> str:
        return f"{self.grade}: {self.text}"


def _finding(entry: dict[str, Any]) -> Finding:
    settings = dict(setting.split("=", 1) for setting in entry["settings"])
    return Finding(
        entry["kind"], entry["grade"], entry["text"], tuple(entry["subjects"]), settings, entry.get("time")
    )


@dataclass(frozen=True, repr=False)
class Report:
    """The HTML page, which works offline. In a notebook it shows inline."""

    html: str

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it to a file."""
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        rights, style = "allow-scripts allow-downloads", "width: 100%; height: 800px; border: 0"
        return f'<iframe sandbox="{rights}" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


class Result:
    """What every piece of work gives. It shows as tables, in a notebook or with print()."""

    summary: dict[str, Any]
    """All that was concluded, in the layout of the command's --summary."""
    verdict: Literal["sound", "care", "unreliable"]
    """What follows from the gravest finding."""
    findings: tuple[Finding, ...]
    """The gravest first."""

    def __init__(self, handle: Handle, model: Model) -> None:
        self.summary = json.loads(_document(handle, _SUMMARY) or "")
        self.verdict = self.summary["verdict"]
        self.findings = tuple(map(_finding, self.summary["findings"]))
        self._page = _document(handle, _REPORT)

    def report(self) -> Report:
        """The HTML page, if the work was asked for one."""
        if self._page is None:
            raise BadArgument("no report was made; give report=True to run, check, fit or compare")
        return Report(self._page)

    def _tables(self) -> Iterator[_display.Table]:
        return _display.tables_in(self.summary)

    def _closing(self) -> list[str]:
        return [*map(str, self.findings), f"Verdict: {self.verdict}"]

    def __repr__(self) -> str:
        return _display.as_text(self._tables(), self._closing())

    def _repr_html_(self) -> str:
        return _display.as_html(self._tables(), self._closing())


class Check(Result):
    """What a model is, and what its sensors can see. The figures are in summary["check"]."""

    def _tables(self) -> Iterator[_display.Table]:
        parts = self.summary.get("check", {})
        yield from (_display.table(part, [parts[part]]) for part in ("mechanism", "observability") if part in parts)
        yield from super()._tables()


class Fit(Result):
    """A calibration, or a tuning of the noise."""

    values: dict[str, float]
    """Each fitted value by its name. `to_pandas()` has the intervals too."""

    def __init__(self, handle: Handle, model: Model) -> None:
        super().__init__(handle, model)
        self._entries = self.summary.get("fit", {}).get("values", [])
        self.values = {entry["name"]: entry["value"] for entry in self._entries}
        self._model_text = _document(handle, _MODEL)
        self._model_name = model.name

    @property
    def model(self) -> Model:
        """The fitted model, for any call that takes one. Its `text` is the new model file."""
        if self._model_text is None:
            raise BadArgument("the fit failed, so there is no fitted model")
        return Model(self._model_text + "\n" * ("\n" not in self._model_text), name=self._model_name)

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each value, with its 95% interval from `low` to `high`."""
        return _display.optional("pandas").DataFrame(self._entries, index=list(self.values)).drop(columns="name")


class Comparison(Result):
    """Estimators side by side."""

    records: list[dict[str, Any]]
    """The figures of each estimator, as `sheave compare -o` writes them."""
    best: dict[str, Any] | None
    """The record of the best filter, unless all failed."""

    def __init__(self, handle: Handle, model: Model) -> None:
        super().__init__(handle, model)
        self._section = self.summary.get("comparison", {})
        self.records = self._section.get("records", [])
        self.best = None if self._section.get("best") is None else self.records[self._section["best"]]

    def to_pandas(self) -> pandas.DataFrame:
        """The records, with the measures' units in attrs["units"]."""
        frame = _display.optional("pandas").DataFrame(self.records)
        frame.attrs["units"] = self._section.get("units", {})
        return frame

    def _tables(self) -> Iterator[_display.Table]:
        units = self._section.get("units", {})
        spreads = {f"{measure}_{figure}" for measure in units for figure in ("spread", "min", "max")}

        def heading(key: str) -> str:
            return f"{key} ({units[key]})" if units.get(key) else key

        rows = [{heading(key): value for key, value in row.items() if key not in spreads} for row in self.records]
        yield _display.table(self._section.get("headline", ""), rows)
