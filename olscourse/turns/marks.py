"""Make a box from each `<!-- your turn: ... -->` mark. docs/your-turn.md gives their syntax."""

import re
from collections.abc import Sequence
from typing import Any

from olscourse.markup.find_math import TAG, Piece, pieces
from olscourse.steps import StepError
from olscourse.steps.judging.counterexamples import Search
from olscourse.steps.judging.notebook import Checked, check_cells
from olscourse.turns.box import Box
from olscourse.turns.lines import Line, conclusions, lines_of, sides

MARK = re.compile(r"<!--\s*your[ -]turn\b:?(.*?)-->", re.DOTALL | re.IGNORECASE)
_FIELD = re.compile(r"(displays|lines|from|goal|given|note|why \d+)\s*:\s*(\S.*)")
_REFERENCE = re.compile(r"(?:\((?P<tag>\w+\.\d+)\))?\s*(?:line (?P<line>\d+))?")


class BadMark(ValueError):
    """A mark from which no box can be made."""


class _Unquestioning(Search):
    """Finds no counterexample, so that a pass over a notebook only notes its definitions."""

    def counterexample(self, *_: Any, **__: Any) -> None:
        return None


def find_boxes(cells: Sequence[str]) -> list[Box]:
    """The boxes of a notebook, from the text of its Markdown cells."""
    marks = [
        (number, piece)
        for number, text in enumerate(cells, 1)
        for piece in pieces(text)
        if piece.kind == "comment" and MARK.fullmatch(piece.text)
    ]
    displays = [d for d in check_cells(cells, _Unquestioning()) if d.scope] if marks else []
    boxes: dict[str, Box] = {}
    for cell, mark in marks:
        name = name_in(mark.text)
        try:
            if not name or name in boxes:
                raise BadMark("each box of a chapter needs a name of its own, after `your turn:`")
            boxes[name] = _box(mark, cell, cells[cell - 1], displays)
        except (BadMark, StepError) as error:
            raise BadMark(f"cell {cell}, your turn `{name}`: {error}") from None
    return list(boxes.values())


def name_in(mark: str) -> str:
    return MARK.sub(r"\1", mark).partition("\n")[0].strip()


def _fields(mark: str) -> dict[str, str]:
    fields = {}
    for line in filter(None, map(str.strip, MARK.sub(r"\1", mark).split("\n")[1:])):
        if not (field := _FIELD.fullmatch(line)) or field[1] in fields:
            raise BadMark(
                f"cannot use `{line}`. After the name, each line starts with one of displays:, "
                "lines:, from:, goal:, given:, note: and why N:, and none comes twice"
            )
        fields[field[1]] = field[2]
    return fields


def _box(mark: Piece, cell: int, text: str, displays: list[Checked]) -> Box:
    fields = _fields(mark.text)
    working = _working(mark, cell, text, displays, fields.get("displays", "1"))
    numbered = [(display, line) for display in working for line in lines_of(display.tex)]
    every_line = [line for _, line in numbered]
    chosen = _chosen(fields.get("lines", f"1-{len(numbered)}"), len(numbered))
    if stray := [key for key in fields if key[:3] == "why" and int(key[4:]) not in chosen]:
        raise BadMark(f"`{stray[0]}` is about no line of the box.{_listing(every_line)}")
    lines = {n: every_line[n - 1] for n in chosen}
    lines = {n: Line(tex, fields.get(f"why {n}", reason)) for n, (tex, reason) in lines.items()}

    def cited(field: str) -> list[str]:
        items = re.split(r"(?<!\\);", fields[field])
        return [each for item in items for each in _cited(item.strip(), every_line, displays)]

    results = conclusions(list(lines.values()))
    first, steps = lines[chosen[0]], dict(lines)
    if "from" in fields:
        start = cited("from")
    elif len(results) == 1 and sides(first.tex)[0] != "0":
        start = sides(first.tex)[:1]
    else:
        start = [steps.pop(chosen[0]).tex]
    goals = cited("goal") if "goal" in fields else results[-1:]
    if len(goals) != 1 or len(sides(goals[0])) != 3 or not sides(goals[0])[0]:
        raise BadMark(f"the goal must be one statement with two sides, and is {'; '.join(goals)}")
    if unexplained := [f"`why {n}: ...`" for n, line in steps.items() if not line.reason]:
        raise BadMark(f"a hint needs a reason: add {', '.join(unexplained)}.{_listing(every_line)}")
    declared: list[str] = []
    for n in chosen:
        declared += [each for each in numbered[n - 1][0].declarations if each not in declared]
    return Box(
        name=name_in(mark.text),
        start=start,
        goal=goals[0],
        given="\n".join([*declared, fields.get("given", "")]).strip(),
        note=fields.get("note", ""),
        working=[line.tex for line in lines.values()],
        reasons=[line.reason for line in steps.values()],
        displays=len(working),
    )


def _working(
    mark: Piece, cell: int, text: str, displays: list[Checked], count: str
) -> list[Checked]:
    following = [each for each in displays if each.cell == cell and each.start > mark.start]
    if not (count.isdecimal() and 1 <= int(count) <= len(following)):
        raise BadMark(f"it asks for {count} displays, and {len(following)} follow it in its cell")
    working = following[: int(count)]
    if re.search(r"^#+ |^<details", text[mark.start : working[-1].start], re.MULTILINE):
        raise BadMark("a heading or a fold opens between it and its last display: move it below")
    return working


def _chosen(listed: str, count: int) -> list[int]:
    spans = [re.fullmatch(r"\s*(\d+)(?:\s*-\s*(\d+))?\s*", span) for span in listed.split(",")]
    chosen = [n for s in spans if s for n in range(int(s[1]), int(s[2] or s[1]) + 1)]
    if not (all(spans) and chosen and all(1 <= n <= count for n in chosen)):
        raise BadMark(f"`lines: {listed}` must be like `1-3, 5`, and within its {count} lines")
    return chosen


def _cited(item: str, own: list[Line], displays: list[Checked]) -> list[str]:
    """The statements meant by `(2.5)`, `(3.3) line 2` or `line 4`. Anything else is TeX."""
    if not (item and (reference := _REFERENCE.fullmatch(item))):
        return [item] if item else []
    lines = own
    if tag := reference["tag"]:
        tagged = [display for display in displays if tag in TAG.findall(display.tex)]
        if not tagged:
            raise BadMark(f"this chapter has no display ({tag})")
        lines = lines_of(tagged[0].tex)
    if not reference["line"]:
        return conclusions(lines)
    if not 1 <= int(reference["line"]) <= len(lines):
        raise BadMark(f"there is no `{item}`.{_listing(lines)}")
    return conclusions(lines[: int(reference["line"])])[-1:]


def _listing(lines: list[Line]) -> str:
    return " The lines are:" + "".join(f"\n  {n}. {line.tex}" for n, line in enumerate(lines, 1))
