"""Cut a display's TeX into lines and reasons, and a line into its sides, keeping it as written."""

import re
from typing import NamedTuple

from olscourse.markup.find_math import TAG, TEXT
from olscourse.steps.reading.displays import rows_of
from olscourse.steps.reading.tokens import cut, split

RELATIONS = {"=", "<", ">", r"\le", r"\ge", r"\leq", r"\geq", r"\succeq", r"\preceq", r"\approx"}
# Unlike the checker's tokens, these keep spaces, sizes and fonts, which the reader will see.
_TOKEN = re.compile(r"\\(?:begin|end)\{[a-z*]+\}|\\[A-Za-z]+|\\.|.", re.DOTALL)
_ROW_GAP = re.compile(r"(?<=\\\\)\[\w+\]")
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


def sides(tex: str) -> list[str]:
    """The expressions of a statement, with the relations between them.

    >>> sides(r"a = \\sum_{i=1}^n b < c")
    ['a', '=', '\\\\sum_{i=1}^n b', '<', 'c']
    """
    pieces = cut(_TOKEN.findall(tex), RELATIONS.__contains__)
    return [part for relation, side in pieces for part in (relation, "".join(side).strip())][1:]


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
    for _, row in rows_of(_TOKEN.findall(_ROW_GAP.sub("", aligned[2] if aligned else display))):
        cells = ["".join(cell) for cell in split(row, {"&"})]
        tex = " ".join(" ".join(cells[:2]).split())
        tex = _STOP_AT_END.sub("", _SPACE_AT_START.sub("", tex))
        reason = _in_words(" ".join(cells[2:]))
        if lines and 1 in (len(sides(tex)), len(sides(lines[-1].tex))):
            lines[-1] = Line(f"{lines[-1].tex} {tex}".strip(), lines[-1].reason or reason)
        elif tex:
            lines.append(Line(tex, reason))
    return [Line(tex, line.reason) for line in lines for tex in _side_by_side(line.tex)]


def _side_by_side(tex: str) -> list[str]:
    spaced = split(_TOKEN.findall(tex), {r"\qquad"})
    parts = [_STOP_AT_END.sub("", "".join(part)).strip() for part in spaced]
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
