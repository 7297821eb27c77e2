"""The command sheave-bag."""

from __future__ import annotations

import argparse
import csv
import itertools
import signal
import sys

from . import bags
from ._task import Task
from .errors import Error
from .model import Model


def _list(arguments: argparse.Namespace) -> None:
    for topic in bags.topics(arguments.bag):
        print(f"{topic.name}: {topic.messages} of {topic.type}")
        for heading in topic.headings:
            print(f"  {heading}")


def _seconds(nanoseconds: int) -> str:
    return f"{'-' * (nanoseconds < 0)}{abs(nanoseconds) // 10**9}.{abs(nanoseconds) % 10**9:09}"


def _rows(arguments: argparse.Namespace) -> None:
    model = Model(arguments.model)
    model._settings = arguments.set
    selection = bags._Selection(arguments.bag, Task(model, False).headings(None, -1 if arguments.truth else 0), True)
    rows = selection.rows()
    first = list(itertools.islice(rows, 1))  # so that a wrong topic gives no output at all
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow([f"{selection.clock} (s)", *selection.headings])
    writer.writerows(
        [_seconds(stamp), *map(values.get, selection.headings)] for stamp, values in itertools.chain(first, rows)
    )
    sys.stdout.flush()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="sheave-bag", description="Reads ROS bags for Sheave.", allow_abbrev=False)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    listing = commands.add_parser("list", help="list a bag's topics, with the headings that a model can name")
    listing.add_argument("bag", metavar="BAG")
    listing.set_defaults(work=_list)
    rows = commands.add_parser("rows", help="print the columns that a model names, as CSV", allow_abbrev=False)
    rows.epilog = "Example: sheave-bag rows model.yaml drive.mcap | sheave run model.yaml -"
    rows.add_argument("model", metavar="MODEL")
    rows.add_argument("bag", metavar="BAG")
    rows.add_argument("--set", action="append", default=[], metavar="PATH=VALUE", help="set a key of the model")
    rows.add_argument("--truth", action="store_true", help="print the model's true quantities, for --truth")
    rows.set_defaults(work=_rows)
    return parser


def main() -> int:
    for number in (signal.SIGINT, signal.SIGPIPE):  # end quietly, as the other commands in a pipe do
        signal.signal(number, signal.SIG_DFL)
    arguments = _parser().parse_args()
    try:
        arguments.work(arguments)
    except (Error, ImportError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
