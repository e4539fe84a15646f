"""Cut a display's TeX into lines and reasons, and a line into its sides, keeping it as written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from olscourse.markup.find_math import TAG, TEXT

RELATIONS = {"=", "<", ">", r"\le", r"\ge", r"\leq", r"\geq", r"\succeq", r"\preceq", r"\approx"}
_TOKEN = re.compile(r"\\(?:begin|end)\{[a-z*]+\}|\\[A-Za-z]+|\\\\(?:\[\w+\])?|\\.|.", re.DOTALL)
_ALIGNED = re.compile(r"\s*\\begin\{(aligned|gathered)\}(.*)\\end\{\1\}[\s.,;]*", re.DOTALL)
_SPACE_AT_START = re.compile(r"^(?:\s|\\q?quad|\\[,;!])+")
_STOP_AT_END = re.compile(r"(?:\s|\\q?quad|\\[,;!]|(?<!\\right)[.,;])+$")


class Line(NamedTuple):
    """`reason` is words, with any math between dollar signs."""

    tex: str
    reason: str = ""

    @property
    def carries_on(self) -> bool:
        return not sides(self.tex)[0]


def _outermost(tex: str, brackets: bool) -> Iterator[re.Match[str]]:
    """The tokens that are outside all braces and matrices, and perhaps brackets."""
    opening, closing = ("{", r"\begin{"), ("}", r"\end{")
    depth = 0
    for token in _TOKEN.finditer(tex):
        depth += token[0].startswith(opening) or (brackets and token[0] in ("(", "[", r"\{"))
        if not depth:
            yield token
        depth -= token[0].startswith(closing) or (brackets and token[0] in (")", "]", r"\}"))


def _cut(tex: str, separator: str) -> list[str]:
    cuts = [token for token in _outermost(tex, brackets=False) if token[0].startswith(separator)]
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(tex)]
    return [tex[start:end] for start, end in zip(starts, ends, strict=True)]


def sides(tex: str) -> list[str]:
    """The expressions of a statement, with the relations between them.

    >>> sides(r"a = \\sum_{i=1}^n b < c")
    ['a', '=', '\\\\sum_{i=1}^n b', '<', 'c']
    """
    found, done = [], 0
    for token in _outermost(tex, brackets=True):
        if token[0] in RELATIONS:
            found += [tex[done : token.start()].strip(), token[0]]
            done = token.end()
    return [*found, tex[done:].strip()]


def _in_words(reason: str) -> str:
    parts = TEXT.split(reason)
    return "".join(
        part if at % 2 else f"${part.strip()}$" for at, part in enumerate(parts) if part.strip()
    ).strip()


def lines_of(display: str) -> list[Line]:
    """One line for each statement of each row. A row with no relation joins its neighbour."""
    display = TAG.sub("", display)
    aligned = _ALIGNED.fullmatch(display)
    lines: list[Line] = []
    for row in _cut(aligned[2] if aligned else display, "\\\\"):
        cells = _cut(row, "&")
        tex = " ".join(" ".join(cells[:2]).split())
        tex = _STOP_AT_END.sub("", _SPACE_AT_START.sub("", tex))
        reason = _in_words(" ".join(cells[2:]))
        if lines and 1 in (len(sides(tex)), len(sides(lines[-1].tex))):
            lines[-1] = Line(f"{lines[-1].tex} {tex}".strip(), lines[-1].reason or reason)
        elif tex:
            lines.append(Line(tex, reason))
    return [Line(tex, line.reason) for line in lines for tex in _side_by_side(line.tex)]


def _side_by_side(tex: str) -> list[str]:
    parts = [_STOP_AT_END.sub("", part).strip() for part in _cut(tex, r"\qquad")]
    return parts if all(len(sides(part)) > 1 and sides(part)[0] for part in parts) else [tex]


def conclusions(lines: list[Line]) -> list[str]:
    """What each chain among the lines shows: its first side against its last.

    >>> conclusions([Line("a = b"), Line("< c = d"), Line("e = f")])
    ['a < d', 'e = f']
    """
    chains: list[list[str]] = []
    for line in lines:
        if chains and line.carries_on:
            chains[-1] += sides(line.tex)[1:]
        else:
            chains.append(sides(line.tex))
    return [_ends(chain) if len(chain) > 1 else chain[0] for chain in chains]


def _ends(chain: list[str]) -> str:
    relation = next((each for each in chain[1::2] if each != "="), "=")
    return f"{chain[0]} {relation} {chain[-1]}"
