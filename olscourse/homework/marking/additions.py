"""Tell what a student added to a hand-out, and under which question, from the text alone."""

import re

from olscourse.homework.marking import blanks
from olscourse.homework.marking.blanks import blanked
from olscourse.homework.marking.cell_roles import PART_NUMBER, SET_UP, role
from olscourse.homework.marking.master import Master
from olscourse.homework.marking.submission import Cell

# Links into the book. Releasing gives these another address, or leaves their text alone.
LINK = re.compile(
    r"\[([^\[\]]*)\]\((?!data:|attachment:|https?:(?!\S*/(?:chapters/|\w\w?-[\w-]+\.)))[^()\s]*\)"
)


def parts_above(cells: list[Cell], master: Master) -> list[str]:
    """For each cell, the name of the part whose question it is under. Empty if there is none."""
    part_of, part = {}, ""
    for text in reversed(master.notebook.cells):
        if role(text) in ("test", "written"):
            part = text.metadata.nbgrader.grade_id
        if text.cell_type == "markdown" and (line := first_line(blanked(text, master))):
            part_of[line] = part
        if SET_UP in text.source or (not role(text) and PART_NUMBER.search(text.source)):
            part = ""
    parts = [""]
    for cell in cells:
        starts = list(filter(first_line(cell.source).startswith, part_of))
        parts.append(part_of[max(starts, key=len)] if starts else parts[-1])
    return parts[1:]


def beside_questions(cells: list[Cell], master: Master) -> dict[str, str]:
    """What was added under each automatic part's question."""
    given, added = handout_lines(master), dict.fromkeys(master.questions, "")
    for part, cell in zip(parts_above(cells, master), cells, strict=True):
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
