"""Tell whether a submission was made from another edition of the set than the master's."""

import re

from nbformat import NotebookNode

from olscourse.homework.marking.additions import first_line
from olscourse.homework.marking.blanks import blanked
from olscourse.homework.marking.cell_roles import role
from olscourse.homework.marking.master import Master
from olscourse.homework.marking.submission import Cell

REWRITTEN = re.compile(r"(?s)<!--.{0,2000}?-->|\]\([^()]*\)")  # Comments, and links' addresses.


def changed_parts(master: Master, cells: list[Cell]) -> list[str]:
    """The parts whose question or given data differs in the submission, or that it lacks."""
    sent = [_words(cell.source) for cell in cells]

    def is_missing(cell: NotebookNode) -> bool:
        # A student may have typed anywhere in a cell, so its words need only come in order.
        wanted = _words(cell.source)
        return not any(all(word in rest for word in wanted) for rest in map(iter, sent))

    # With no other text in its place, a missing question was only deleted.
    found = [c for c in master.notebook.cells if role(c) == "written" or not is_missing(c)]
    known = {"", *(first_line(blanked(cell, master)) for cell in found)}
    has_other_text = any(not c.is_code and first_line(c.source) not in known for c in cells)
    whole = "\n".join(cell.source for cell in cells)

    changed, other_data = [], False
    text: list[NotebookNode] = []  # Since the last part.
    for cell in master.notebook.cells:
        if role(cell) == "given":
            other_data = other_data or is_missing(cell)
        elif role(cell) in ("test", "written"):
            name = cell.metadata.nbgrader.grade_id
            question = master.questions.get(name)
            is_gone = (name if question else master.written[name].label) not in whole
            # A written part is flagged whatever it earns, so only its own question counts.
            lacks_text = any(map(is_missing, text if question else text[-1:]))
            uses_data = question and question.kind == "value"
            if (lacks_text and (has_other_text or is_gone)) or (other_data and uses_data):
                changed.append(name)
            text = []
        elif cell.cell_type == "markdown":
            text.append(cell)
    return changed


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", REWRITTEN.sub(" ", text))
