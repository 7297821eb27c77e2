"""Checks two conventions of the C source. With --mend, it puts the word RAISES where it belongs.

No two types share a name. And a header marks a function RAISES exactly if it calls arena_raise(), allocates from an
arena, or calls a function that does; one that returns a sheave_status must catch all that in a guard. Calls through
pointers are not followed.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOTS = {"arena_raise", "arena_allocate", "arena_print", "NEW", "PUSH"}
# Nearly all of these folders raises, as docs/architecture.md says.
UNMARKED = ("lib/graph/", "lib/model/")

TEXT = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.S)
DEFINITION = re.compile(r"^(\w[^;{}=()#]*?)\b(\w+)\([^;{}]*\) \{\n(.*?)^\}", re.M | re.S)
DECLARATION = re.compile(r"^(?!typedef|_Noreturn)(RAISES )?(\w[\w *]*?\b(\w+)\()", re.M)
TYPE = re.compile(r"^(?:\} |typedef (?!struct (\w+) \1;).*[ }])(\w+);", re.M)


class Function(NamedTuple):
    name: str
    file: str  # "" unless it is private to a .c file


def calls_by_function(paths: list[Path]) -> dict[Function, set[Function]]:
    """Leaves out the functions that return a status."""
    calls = {}
    for path in paths:
        found = DEFINITION.findall(TEXT.sub(" ", path.read_text()))
        own = {name: str(path) for head, name, _ in found if path.suffix == ".c" and head.startswith("static")}
        for head, name, body in found:
            if "sheave_status" not in head:
                called = re.findall(r"(?<![.>])\b(\w+)\(", body)
                calls[Function(name, own.get(name, ""))] = {Function(each, own.get(each, "")) for each in called}
    return calls


def raising_names(paths: list[Path]) -> set[str]:
    calls, raising = calls_by_function(paths), {Function(name, "") for name in ROOTS}
    while more := {function for function, called in calls.items() if called & raising} - raising:
        raising |= more
    return {function.name for function in raising if not function.file}


def wrong_marks(paths: list[Path], mend: bool) -> Iterator[str]:
    raising = raising_names(paths)
    for path in paths:
        if path.suffix != ".h" or str(path).startswith(UNMARKED):
            continue
        text = path.read_text()
        wrong = [name for mark, _, name in DECLARATION.findall(text) if bool(mark) != (name in raising)]
        if wrong and mend:
            path.write_text(DECLARATION.sub(lambda found: "RAISES " * (found[3] in raising) + found[2], text))
        elif wrong:
            yield f"{path}: RAISES is wrong for {', '.join(wrong)}; run `make format`"


def shared_type_names(paths: list[Path]) -> Iterator[str]:
    first: dict[str, Path] = {}
    for path in paths:
        for _, name in TYPE.findall(path.read_text()):
            if name[0].isupper() and first.setdefault(name, path) != path:
                yield f"{path}: {first[name]} has a type {name} too; rename one"


def main() -> int:
    # What export/carried holds is printed as a program of its own.
    sources = [path for folder in ("lib", "estimators") for path in sorted(Path(folder).rglob("*.[ch]"))]
    paths, mend = [path for path in sources if "carried" not in path.parts], "--mend" in sys.argv
    faults = [*wrong_marks(paths, mend), *([] if mend else shared_type_names(paths))]
    sys.stderr.writelines(f"{fault}\n" for fault in faults)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
