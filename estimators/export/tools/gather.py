"""Gathers the runtime's own sources into one translation unit, for `sheave compile` to print.

It keeps what the exported functions reach, makes all of it static, and renames what two files both call by one name.
Whatever a header in carried/ defines takes the place of the library's definition of that name.
"""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from chunks import Chunk, is_blank, split

INCLUDE_FOLDERS = [Path(name) for name in ("lib", "lib/include", "estimators", "estimators/include")]

# A model's own constants, so that the compiler can drop what that model does not use.
MODEL_POINTER = re.compile(r"(?<![\w.>])(?:\w+(?:->|\.))*\w+->model\b(?! =[^=])")
MOTION_SHAPE = re.compile(r"(?<![\w.>])(?:\w+(?:->|\.))*motion->shape\b(?! =[^=])")
METHOD = re.compile(r'static const (Formulation|FilterMethod|Integrator) (\w+) = \{\s*(?:\.name = )?"(\w+)"')


@cache
def chunks_of(file: Path) -> list[Chunk]:
    """Without the include guard, and at the one width of vectors that every processor has."""
    text = file.read_text(encoding="utf-8")
    text = re.sub(r"(?<!define )SIMD_NAME\((\w+)\)", r"\1_narrow", text)
    text = re.sub(r"(?<!define )SIMD_CHOICE\((\w+)\)", r"(&\1_narrow)", text)
    text = re.sub(r"^#ifndef (\w+_H)\n#define \1\n(.*)^#endif\n\Z", r"\2", text, flags=re.S | re.M)
    return split(file, text)


def expand(files: list[Path]) -> list[Chunk]:
    """The chunks of the files, with the project's headers in place of their first includes."""
    chunks: list[Chunk] = []
    seen: set[Path] = set()

    def add(file: Path) -> None:
        if file in seen or not file.is_file():
            return
        seen.add(file)
        for chunk in chunks_of(file):
            if chunk.kind != "include":
                chunks.append(chunk)
                continue
            for folder in INCLUDE_FOLDERS:
                add(folder / "".join(chunk.words[2:]).strip('"<>'))

    for file in files:
        add(file)
    return chunks


def is_private(chunk: Chunk) -> bool:
    if chunk.words[0] == "struct" and chunk.kind == "type":
        return False  # it completes a type that a header has named
    return chunk.file.suffix == ".c" and (
        chunk.kind in ("type", "macro") or chunk.words[0] in ("static", "KERNEL", "SIZED")
    )


def with_substitutes(chunks: list[Chunk], substitutes: list[Chunk]) -> list[Chunk]:
    """Macros and their conditions go first, a type goes where the library's was, and a function goes last."""
    types = {chunk.names[0]: chunk for chunk in substitutes if chunk.kind == "type"}
    macros = {chunk.names[0] for chunk in substitutes if chunk.kind == "macro"}
    functions = {chunk.names[0] for chunk in substitutes if chunk.kind == "function"}
    declared = {name for chunk in chunks if chunk.kind == "prototype" for name in chunk.names} - macros
    last = [chunk for chunk in substitutes if chunk.kind == "function" and chunk.names[0] in declared]
    middle = []
    for chunk in chunks:
        name = chunk.names[0] if chunk.names else ""
        if name in types and chunk.kind == "type":
            middle.append(types[name])
        elif name not in macros and not (name in functions and chunk.kind == "function"):
            middle.append(chunk)
    return [chunk for chunk in substitutes if chunk not in last and chunk.kind != "type"] + middle + last


def index_by_name(chunks: list[Chunk]) -> dict[tuple[Path | None, str], list[Chunk]]:
    """A file's private names are listed under it, and the rest under None."""
    index = defaultdict(list)
    lists = {chunk.names[0]: chunk for chunk in chunks if chunk.kind == "macro"}
    for chunk in chunks:
        names = list(chunk.names)
        for macro in (lists[word] for word in chunk.words if "enum" in chunk.words and word in lists):
            names += [
                macro.words[at + 2]
                for at, word in enumerate(macro.words[4:], 4)
                if word == "X" and macro.words[at + 1] == "("
            ]
        for name in names:
            index[chunk.file if is_private(chunk) else None, name].append(chunk)
    return dict(index)


def reached(chunks: list[Chunk], roots: set[str]) -> list[Chunk]:
    index = index_by_name(chunks)
    unnamed = defaultdict(list)
    for chunk in chunks:
        if not chunk.names:
            unnamed[chunk.file].append(chunk)
    kept: set[Chunk] = set()
    waiting = [chunk for name in roots for chunk in index.get((None, name), [])]
    while waiting:
        chunk = waiting.pop()
        if chunk in kept:
            continue
        kept.add(chunk)
        waiting += unnamed.pop(chunk.file, [])
        variables = chunk.variables()
        for name in chunk.uses():
            found = index.get((chunk.file, name), index.get((None, name), []))
            waiting += [
                other for other in found if name not in variables or other.kind not in ("function", "prototype")
            ]
    return [chunk for chunk in chunks if chunk in kept]


def private_renames(chunks: list[Chunk]) -> dict[Path, dict[str, str]]:
    """For each file, new names for those private ones that another file has too. Macros end with their file."""
    files = defaultdict(set)
    for chunk in chunks:
        for name in chunk.names:
            files[name].add(chunk.file if is_private(chunk) else None)
    renames: dict[Path, dict[str, str]] = defaultdict(dict)
    for chunk in chunks:
        for name in chunk.names:
            if is_private(chunk) and len(files[name]) > 1:
                renames[chunk.file][name] = f"{name}_in_{chunk.file.parent.name}_{chunk.file.name.split('.')[0]}"
    return renames


def renamed(chunk: Chunk, renames: dict[str, str]) -> str:
    """Members keep their names: in a type, only what is capitalised can be another type or a constant."""
    tokens, last = [], ""
    for token in chunk.tokens:
        is_member = last in (".", "->") or (chunk.kind == "type" and token[:1].islower() and token not in chunk.names)
        tokens.append(token if is_member else renames.get(token, token))
        last = last if not token or is_blank(token) else token
    return "".join(tokens)


def made_static(chunk: Chunk, text: str) -> str:
    if chunk.kind not in ("function", "prototype", "object") or chunk.words[0] in ("static", "KERNEL", "SIZED"):
        return text
    return "static " + re.sub(r"^(extern|SHEAVE_API) ", "", text)


def for_one_model(chunk: Chunk, text: str) -> str:
    text = MODEL_POINTER.sub("(&fixed_model)", MOTION_SHAPE.sub("fixed_model.shape", text))
    if chunk.words[:3] == ["struct", "sheave_model", "{"]:
        return text + "\nstatic const struct sheave_model fixed_model;"
    if method := METHOD.match(text):
        kind, symbol, name = method.groups()
        return (
            f'#ifdef WITHOUT_{kind}_{name}\nstatic const {kind} {symbol} = {{.name = "{name}"}};\n#else\n{text}\n#endif'
        )
    return text


def printed(chunks: list[Chunk], endings: tuple[str, ...] = ()) -> str:
    """No name is left with one of the `endings`, since any prefix that a user chooses is to be free to take them."""
    renames = private_renames(chunks)
    names = {name for chunk in chunks if chunk.kind != "macro" for name in chunk.names}
    freed = {name: f"{name}_inside" for name in names if name.endswith(endings) and not name.startswith("sheave_")}
    lines, file = [], None
    for chunk in chunks:
        if chunk.file != file:
            lines.append(f"\n// ---- {chunk.file} ----")
            file = chunk.file
        text = made_static(chunk, renamed(chunk, freed | renames[chunk.file]))
        lines.append(chunk.comment + for_one_model(chunk, text))
    return "\n".join(lines) + "\n"
