"""Describes every field that a model holds, from the preprocessed headers, so that printing one can miss none."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from chunks import is_word, outer_words, split

# The file's text and the loader's memory, which no step looks at.
LEFT_OUT = {"Arena", "Document", "Node"}
UNSIGNED = re.compile(r"unsigned|size_t|uint\d+_t|_Bool")
SIGNED = re.compile(r"char|short|int|long|ptrdiff_t|int\d+_t")


def pieces(words: list[str], separator: str) -> list[list[str]]:
    found: list[list[str]] = [[]]
    depth = 0
    for word in words:
        depth += (word in "([{") - (word in ")]}")
        if word == separator and depth == 0:
            found.append([])
        else:
            found[-1].append(word)
    return [piece for piece in found if piece]


def body_of(words: list[str]) -> list[str]:
    return words[words.index("{") + 1 : len(words) - words[::-1].index("}") - 1]


def split_declaration(words: list[str]) -> tuple[list[str], list[list[str]]]:
    """Its type, and its declarators."""
    words = [word for word in words if word not in ("const", "volatile")]
    if "{" in words:
        length = len(words) - words[::-1].index("}")
    else:
        plain = next((at for at, word in enumerate(words) if not is_word(word)), len(words))
        length = plain if words[plain : plain + 1] in (["*"], ["("]) else plain - 1
    return words[:length], pieces(words[length:], ",")


@dataclass
class Layouts:
    """Prints a Layout, as export/layout.h declares it, for a type and for all that it leads to."""

    types: dict[str, list[str]]  # the words of each named type's definition
    lines: list[str] = field(default_factory=list)
    begun: set[str] = field(default_factory=set)
    made: dict[str, str] = field(default_factory=dict)

    def add(self, c_type: str, form: str, more: str = "") -> str:
        name = f"layout_{len(self.lines)}"
        size = "0" if form == "UNKNOWN" else f"sizeof({c_type})"
        self.lines.append(
            f'static const Layout {name} = {{.form = FORM_{form}, .type = "{c_type}", .size = {size}{more}}};'
        )
        return name

    def of_struct(self, c_type: str, words: list[str]) -> str:
        fields = []
        for declaration in pieces(body_of(words), ";"):
            base, declarators = split_declaration(declaration)
            if not declarators or any(":" in each or outer_words(each).count("(") > 1 for each in declarators):
                return self.add(c_type, "UNKNOWN")  # an unnamed member, a bit field or a function
            for declarator in declarators:
                name = next(word for word in declarator if is_word(word))
                member = f"(({c_type} *)0)->{name}"
                stars = declarator[: declarator.index(name)].count("*")
                layout = self.of_type(base, stars, f"__typeof__({member})")
                fields.append(
                    (name, f'{{"{name}", offsetof({c_type}, {name}), sizeof(__typeof__({member})), &{layout}}}')
                )
        form = "LIST" if [name for name, _ in fields] == ["items", "count", "capacity"] else "STRUCT"
        return self.add(c_type, form, f", .fields = (const Field[]){{{', '.join(text for _, text in fields)}, {{0}}}}")

    def of_type(self, base: list[str], stars: int, unnamed: str) -> str:
        if "{" in base and not stars:
            return self.of_struct(unnamed, base) if base[0] == "struct" else self.add("unnamed", "UNKNOWN")
        c_type = " ".join(base) + " *" * stars if "{" not in base else "unnamed"
        if c_type not in self.made:
            if c_type in self.begun:
                return self.add(c_type, "UNKNOWN")  # it points to itself
            self.begun.add(c_type)
            self.made[c_type] = self.of_named(c_type, base, stars)
        return self.made[c_type]

    def of_named(self, c_type: str, base: list[str], stars: int) -> str:
        words = self.types.get(base[-1], [])
        if base[-1] in LEFT_OUT:
            return self.add(c_type, "LEFT_OUT")
        if c_type == "char *":
            return self.add("const char *", "TEXT")
        if stars and "{" not in base:
            return self.add(c_type, "POINTER", f", .target = &{self.of_type(base, stars - 1, '')}")
        if c_type == "double":
            return self.add(c_type, "REAL")
        if UNSIGNED.fullmatch(base[0]):
            return self.add(c_type, "UNSIGNED")
        if SIGNED.fullmatch(base[0]) or "enum" in words[:2]:
            return self.add(c_type, "SIGNED")
        return self.of_struct(c_type, words) if "struct" in words[:2] else self.add(c_type, "UNKNOWN")


def model_layouts(preprocessed: str) -> str:
    chunks = [chunk for chunk in split(Path(), preprocessed) if chunk.kind == "type" and "{" in chunk.words]
    layouts = Layouts({name: chunk.words for chunk in chunks for name in chunk.names})
    root = layouts.of_type(["sheave_model"], 0, "")
    return "\n".join([*layouts.lines, f"#define MODEL_LAYOUT {root}", ""])
