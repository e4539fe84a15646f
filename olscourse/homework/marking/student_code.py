"""Choose what to run of a student's notebook."""

import re

from olscourse.homework.marking.additions import place
from olscourse.homework.marking.blanks import empty_answer
from olscourse.homework.marking.master import Master
from olscourse.homework.marking.running.names import bound_in
from olscourse.homework.marking.submission import ID_LINE, Cell

FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
MAGIC = re.compile(r"^[%!].*", re.MULTILINE)
# These would make a whole cell one statement, and could hide its errors.
WRAPPER = re.compile(r"\A\s*%%(?:time|capture)\b.*")


def code_to_run(cells: list[Cell], master: Master, sample_id: str) -> list[str]:
    """The student's code with this ID, and those of the master's figures that it depends on.

    A part that has no check is given one at the end of its question.
    """
    skipped = {
        cell.source.strip()
        for cell in master.notebook.cells
        if cell.cell_type == "markdown" or "hide-input" in cell.metadata.get("tags", [])
    }
    own = [cell.source for cell in cells if cell.is_code and cell.source.strip() not in skipped]
    bound = set().union(*(bound_in(MAGIC.sub("", source)) for source in [*master.given, *own]))
    lacking = set(re.findall(r"\b[A-Za-z]\w*", "\n".join(own))) - bound
    answers = {name for name, part in master.questions.items() if part.kind != "function"}

    checked = set(re.findall(r"""hw\.check\(\s*['"](\w+)""", "\n".join(own)))
    unchecked = set(master.questions) - checked

    sources, parts = [], [placed.part for placed in place(cells, master)]
    for cell, part, next_part in zip(cells, parts, [*parts[1:], ""], strict=False):
        source = WRAPPER.sub("", cell.source) if cell.is_code else FENCE.sub("", cell.source)
        if cell.source.strip() in skipped:
            is_needed = cell.is_code and bool(bound_in(source) & lacking)
        elif cell.is_code:
            is_needed = bool(source.strip())
        else:
            # Perhaps made Markdown by accident. But a note such as "x = 9" must not change x.
            names = bound_in(source)
            is_needed = bool(names - (bound - answers) or (names and "def " in source))
        if is_needed:
            source = ID_LINE.sub(lambda at: f"{at[1]}STUDENT_ID = {sample_id!r}", source)
            sources.append(_without_stubs(source, master))
        if part in unchecked and part != next_part:
            sources.append(f"hw.check({part!r})")
    return sources


def _without_stubs(source: str, master: Master) -> str:
    """Drop the hand-out's `name = ...` where it was left under an answer, which it would undo."""
    for name, question in master.questions.items():
        above, stub, below = f"{source}\n".rpartition(f"\n{empty_answer(question)}\n")
        if stub and name in bound_in(above):
            source = f"{above}\n{below}"
    return source
