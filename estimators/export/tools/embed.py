"""Prints the texts and tables that `sheave compile` is built with.

usage: embed.py texts SOURCE...    the runtime, from its source files
       embed.py layouts            the model's fields, from its preprocessed header on standard input
"""

import json
import re
import sys
from pathlib import Path

from chunks import Chunk
from gather import chunks_of, expand, printed, reached, with_substitutes
from layouts import model_layouts

CARRIED = Path("estimators/export/carried")

# The library's functions that a standalone observer has too, as sheave_observer_NAME.
EXPORTED = """reset feed_input feed_count feed_value discard ready step read predict health sensor_health input_health
    alarm acknowledge set_parameter enable_sensor zero_sensor snapshot_size save restore""".split()


def c_lines(name: str, text: str) -> str:
    """An array of lines, since ISO C limits the length of a string."""
    lines = (json.dumps(line, ensure_ascii=False).replace("??", "?\\?") for line in text.splitlines(keepends=True))
    return f"const char *const {name}[] = {{\n" + ",\n".join(lines) + ",\nNULL};\n"


def under_prefix(prototype: Chunk) -> str:
    """The prototype as the standalone header has it."""
    text = " ".join("".join(prototype.tokens).split()).removeprefix("SHEAVE_API ").removesuffix(";")
    return text.replace("sheave_observer_", "PREFIX_").replace("sheave_observer ", "PREFIX_observer ")


def wrapper(prototype: Chunk) -> str:
    words = prototype.words
    arguments = [word for word, following in zip(words, words[1:], strict=False) if following in ",)"]
    constant = "const " if words[words.index("(") + 1] == "const" else ""
    call = f"{prototype.names[0]}(({constant}sheave_observer *){', '.join(arguments)})"
    return f"\n{under_prefix(prototype)} {{\n    {'' if words[1] == 'void' else 'return '}{call};\n}}\n"


def public_types(chunks: list[Chunk], prototypes: list[Chunk]) -> list[Chunk]:
    public = [chunk for chunk in chunks if "include" in chunk.file.parts and chunk.kind in ("type", "macro")]
    roots = {word for chunk in prototypes for word in chunk.words[1:]} | {"SHEAVE_EVENT_SLACK", "sheave_list"}
    return reached([chunk for chunk in public if "SHEAVE_API" not in chunk.names], roots)


def words_of(name: str) -> set[str]:
    return set(re.findall(r"\w+", (CARRIED / name).read_text(encoding="utf-8")))


def texts(sources: list[Path]) -> str:
    # The kernels' short macros would clash with other files' names, so those go last.
    ordered = sorted(sources, key=lambda file: (file.name.endswith(".simd.c"), "step" in file.parts, file))
    library = expand([Path("lib/model/mechanism.h"), *ordered])
    by_name = {chunk.names[0]: chunk for chunk in library if chunk.kind == "prototype"}
    prototypes = [by_name[f"sheave_observer_{name}"] for name in EXPORTED]
    types = public_types(library, prototypes)
    bare = chunks_of(CARRIED / "bare.h")
    roots = (
        {chunk.names[0] for chunk in prototypes}
        | words_of("creation.h")
        | {"OPERATIONS", "KERNEL", "curve_at", "wrapped"}
        | words_of("observer_unit.h")
    )
    observer = reached(with_substitutes(library, bare + chunks_of(CARRIED / "one_model.h")), roots)
    crowfoot = reached(with_substitutes(library, bare), words_of("crowfoot_unit.h"))
    endings = tuple(f"_{name}" for name in [*EXPORTED, "create", "name", "unit", "observer"])
    found = {
        "PUBLIC_TYPES": "".join("".join(chunk.tokens) + "\n" for chunk in types),
        "PROTOTYPES": "".join(under_prefix(chunk) + ";\n" for chunk in prototypes),
        "WRAPPERS": "".join(map(wrapper, prototypes)),
        "OBSERVER_RUNTIME": printed([chunk for chunk in observer if chunk not in types], endings),
        "CROWFOOT_RUNTIME": printed(crowfoot),
    }
    whole = (file for file in sorted(CARRIED.glob("*.h")) if file.name not in ("bare.h", "one_model.h"))
    found |= {file.stem.upper(): file.read_text(encoding="utf-8") for file in whole}
    return "".join(c_lines(f"TEXT_{name}", text) for name, text in found.items())


if __name__ == "__main__":
    result = texts([Path(name) for name in sys.argv[2:]]) if sys.argv[1] == "texts" else model_layouts(sys.stdin.read())
    sys.stdout.buffer.write(result.encode())
