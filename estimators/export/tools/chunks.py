"""Splits the project's C into its top-level pieces, and tells what each defines and uses.

It is no C parser. It relies on the code being well formed, and on function and type names being plain words.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

TOKEN = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|->|[=!<>]=|\\\n|\n|[ \t]+|.""", re.S)
KEYWORDS = set(
    "static const extern inline typedef struct union enum void char short int long float double signed unsigned bool "
    "volatile restrict return else case sizeof _Noreturn __attribute__".split()
)


def is_blank(token: str) -> bool:
    return token[0] in " \t\n\\" or token[:2] in ("//", "/*")


def is_word(token: str) -> bool:
    return token[0].isalpha() or token[0] == "_"


@dataclass(eq=False)
class Chunk:
    """A directive, a declaration or a definition."""

    file: Path
    comment: str  # what stands before it
    tokens: list[str]  # blanks included
    kind: str = ""  # include, macro, directive, type, function, prototype, object or invocation
    names: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)  # the tokens without blanks

    def uses(self) -> set[str]:
        """The words in it, except for members."""
        return {
            word
            for last, word in zip(["", *self.words], self.words, strict=False)
            if is_word(word) and last not in (".", "->")
        }

    def variables(self) -> set[str]:
        """Words that are used here as no function could be, so that a function of that name is not meant."""
        found = set()
        for last, word, following in zip(self.words, self.words[1:], self.words[2:], strict=False):
            declared = last == "*" or (is_word(last) and last not in ("return", "else"))
            if last not in (".", "->") and following != "(" and (declared or following in ("=", "[", ".", "->")):
                found.add(word)
        called = {word for word, following in zip(self.words, self.words[1:], strict=False) if following == "("}
        return found - called


def outer_words(words: list[str]) -> list[str]:
    """The words outside all brackets, with the opening brackets themselves."""
    outer, depth = [], 0
    for word in words:
        depth -= word in ")]}"
        if depth == 0 and word not in ")]}":
            outer.append(word)
        depth += word in "([{"
    return outer


def declared_names(words: list[str]) -> list[str]:
    outer, names, in_value = outer_words(words), [], False
    for last, word, following in zip(["", *outer], outer, outer[1:], strict=False):
        in_value = word == "=" or (in_value and word != ",")
        is_tag = last in ("struct", "enum", "union") and following in "{;"
        is_macro = word.isupper() and following == "("
        if (
            is_word(word)
            and word not in KEYWORDS
            and not in_value
            and not is_macro
            and (is_tag or following in ";,=[(")
        ):
            names.append(word)
    return names


def enumerators(words: list[str]) -> list[str]:
    found = []
    for start in (at for at, word in enumerate(words) if word == "enum" and "{" in words[at : at + 3]):
        body = words[words.index("{", start) : words.index("}", start)]
        found += [
            word
            for last, word, following in zip(body, body[1:], [*body[2:], ","], strict=False)
            if last in "{,)" and following in ",="
        ]
    return found


def classify(chunk: Chunk) -> Chunk:
    words = chunk.words = [token for token in chunk.tokens if not is_blank(token)]
    outer = outer_words(words)
    if words[0] == "#":
        chunk.kind = {"include": "include", "define": "macro"}.get(words[1], "directive")
        chunk.names = words[2:3] if chunk.kind == "macro" else []
        return chunk
    chunk.names = declared_names(words)
    if words[0] == "typedef" or (words[0] in ("struct", "enum", "union") and outer[-2:] == ["{", ";"]):
        chunk.kind = "type"
        pointers = [
            words[at + 2] for at in range(len(words) - 2) if words[at : at + 2] == ["(", "*"] and "{" not in words
        ]
        chunk.names += enumerators(words) + pointers[:1]
    elif words[0] == "struct" and len(words) == 3:
        chunk.kind = "type"
    elif not chunk.names:
        chunk.kind = "invocation"
    elif "=" not in outer and outer[outer.index(chunk.names[0]) + 1] == "(":
        chunk.kind = "function" if words[-1] == "}" else "prototype"
    else:
        chunk.kind = "object"
    return chunk


def split(file: Path, text: str) -> list[Chunk]:
    chunks: list[Chunk] = []
    comment, depth, is_body = "", 0, False
    tokens: list[str] = []
    words: list[str] = []
    for token in TOKEN.findall(text + "\n"):
        if not tokens and is_blank(token):
            comment += token
            continue
        tokens.append(token)
        if words and words[0] == "#":
            ended = token == "\n"
        elif is_blank(token):
            ended = token == "\n" and depth == 0 and words[0].isupper() and outer_words(words)[1:] == ["("]
        else:
            is_body = is_body or (token == "{" and depth == 0 and words[-1] == ")")
            depth += (token in "([{") - (token in ")]}")
            words.append(token)
            ended = depth == 0 and (token == ";" or (token == "}" and is_body))
        if ended:
            chunks.append(classify(Chunk(file, comment, tokens[:-1] if token == "\n" else tokens)))
            comment, tokens, words, is_body = "\n" if token == "\n" else "", [], [], False
    for chunk, following in zip(chunks, chunks[1:], strict=False):
        rest_of_line, _, following.comment = following.comment.partition("\n")
        chunk.tokens.append(rest_of_line)
    return chunks
