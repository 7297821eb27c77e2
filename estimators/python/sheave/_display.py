"""Summaries as tables, in plain text and in HTML."""

from __future__ import annotations

import importlib
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any, NamedTuple


class Table(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[str]]
    numeric: list[bool]


def optional(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(f"this needs {module.split('.')[0]}, which Sheave does not require; install it") from error


def _cell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    return "" if value is None else f"{value:.5g}" if isinstance(value, float) else str(value)


def _is_nested(value: object) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(item, dict) for item in value))


def table(title: str, records: list[dict[str, Any]]) -> Table:
    """Leaves out the columns that are empty."""
    cells = [(key, value) for record in records for key, value in record.items() if not _is_nested(value)]
    keys = list(dict.fromkeys(key for key, value in cells if _cell(value)))
    words = {key for key, value in cells if isinstance(value, str | list)}
    rows = [[_cell(record.get(key)) for key in keys] for record in records]
    return Table(title, [key.replace("_", " ") for key in keys], rows, [key not in words for key in keys])


def _shares(column: dict[str, Any]) -> dict[str, Any]:
    """One row of the error budget, which would otherwise be a table for each column of the result."""
    return {"column name": column["name"]} | {source["name"]: source["share"] for source in column["sources"]}


def tables_in(section: dict[str, Any], within: str = "") -> Iterator[Table]:
    """A table for each list of records in a part of a summary, so that whatever the library adds is shown."""
    for key, value in section.items():
        title = f"{within} {key.replace('_', ' ')}".strip()
        if isinstance(value, dict):
            yield from tables_in(value, key)
        elif key == "budget" and value:
            yield table(title, [_shares(column) for column in value])
        elif key != "findings" and _is_nested(value):
            yield table(title, value)
            for record in value:
                yield from tables_in(record, str(record.get("name", key)))


def _text_table(shown: Table) -> str:
    lines = [shown.headings, *shown.rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    formats = [f"{'>' if numeric else '<'}{width}" for width, numeric in zip(widths, shown.numeric, strict=True)]
    return "\n".join([shown.title, *("  ".join(map(format, line, formats)).rstrip() for line in lines)])


def as_text(tables: Iterable[Table], closing: list[str]) -> str:
    return "\n\n".join([*map(_text_table, tables), "\n".join(closing)])


def _html_table(shown: Table) -> str:
    def row(tag: str, cells: list[str]) -> str:
        sides = ("right" if numeric else "left" for numeric in shown.numeric)
        parts = (
            f'<{tag} style="text-align: {side}">{escape(cell)}</{tag}>' for cell, side in zip(cells, sides, strict=True)
        )
        return f"<tr>{''.join(parts)}</tr>"

    caption = f'<caption style="caption-side: top; text-align: left">{escape(shown.title)}</caption>'
    body = "".join(row("td", cells) for cells in shown.rows)
    return f"<table>{caption}<thead>{row('th', shown.headings)}</thead><tbody>{body}</tbody></table>"


def as_html(tables: Iterable[Table], closing: list[str]) -> str:
    *remarks, last = (escape(line) for line in closing)
    shown = "".join(map(_html_table, tables))
    words = "".join(f"{remark}<br>" for remark in remarks)
    # The classes keep a notebook from reading a name with $ in it as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{shown}<p>{words}<b>{last}</b></p></div>'
