"""Tell what a student added to a hand-out, and under which question."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from olscourse.homework.marking import blanks
from olscourse.homework.marking.blanks import blanked
from olscourse.homework.marking.cell_roles import PART_NUMBER, SET_UP, role
from olscourse.homework.marking.master import Master
from olscourse.homework.marking.submission import Cell

# Links into the book. Releasing gives these another address, or leaves their text alone.
LINK = re.compile(
    r"\[([^\[\]]*)\]\((?!data:|attachment:|https?:(?!\S*/(?:chapters/|\w\w?-[\w-]+\.)))[^()\s]*\)"
)


class Placed(NamedTuple):
    cell: Cell
    part: str  # The part whose question it is under. Empty if there is none.
    written: str  # The written part that it answers or asks, if any.
    is_given: bool  # Whether it is one of the hand-out's cells, other than a written answer's.


def place(cells: list[Cell], master: Master) -> Iterator[Placed]:
    """Where each cell stands among the hand-out's, known by first lines, labels and IDs.

    A part runs to the next question. A written answer ends at any other cell of the hand-out.
    """
    part_of, part = {}, ""
    written_of_id, ends = {name: name for name in master.written}, set()
    for given in reversed(master.notebook.cells):
        # The first line survives the rewriting of links, and most of a student's edits.
        line = first_line(blanked(given, master))
        if role(given) in ("test", "written"):
            part = given.metadata.nbgrader.grade_id
        if given.cell_type == "markdown" and line:
            part_of[line] = part
        if role(given) == "written":
            written_of_id[given.get("id")] = part
        else:
            ends.add(line)
        if SET_UP in given.source or (not role(given) and PART_NUMBER.search(given.source)):
            part = ""
    given_ids = {given.get("id") for given in master.notebook.cells}
    asked_by = {first_line(each.question): name for name, each in master.written.items()}

    part = written = ""
    for cell in cells:
        line = first_line(cell.source)
        if starts := list(filter(line.startswith, part_of)):
            part = part_of[max(starts, key=len)]
        # Instructors' sheets hold hashes of the written cells: other cells would void typed marks.
        named = [name for name, each in master.written.items() if each.label in cell.source]
        named += [written_of_id[name] for name in cell.ids if name in written_of_id]
        is_given = not named and (line in ends or not given_ids.isdisjoint(cell.ids))
        written = named[0] if named else asked_by.get(line, "") if is_given else written
        yield Placed(cell, part, written, is_given)


def beside_questions(cells: list[Cell], master: Master) -> dict[str, str]:
    """What was added under each automatic part's question."""
    given, added = handout_lines(master) | {"pass"}, dict.fromkeys(master.questions, "")
    for cell, part, *_ in place(cells, master):
        if part in added:
            new = [line for line in lines(cell.source) if line not in given]
            added[part] += "".join(f"{line}\n" for line in new)
            added[part] += "(a picture)\n" * len(cell.pictures)
    return added


def handout_lines(master: Master) -> set[str]:
    texts = [blanked(cell, master) for cell in master.notebook.cells]
    texts += [f"# {master.title}", blanks.DIGITS_RULE, blanks.VERSION_RULE, blanks.NO_CHECKS]
    texts += map(blanks.more_digits, master.questions.values())
    return set(lines("\n".join(texts)))


def lines(text: str) -> list[str]:
    return [line.strip() for line in LINK.sub(r"\1", text).split("\n")]


def first_line(source: str) -> str:
    return LINK.sub(r"\1", source).strip().partition("\n")[0]
