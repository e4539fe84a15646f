"""Read an instructor's notebook, and learn its questions."""

import contextlib
import io
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from olscourse.homework.marking import hidden_regions
from olscourse.homework.marking.cell_roles import SET_UP, Heading, record_role, role
from olscourse.homework.selfchecks.errors import HomeworkError
from olscourse.homework.selfchecks.homework import Homework
from olscourse.homework.selfchecks.questions import Question
from olscourse.homework.selfchecks.samples import NO_ID

ID_LINE = re.compile(r"^STUDENT_ID *=", re.MULTILINE)
RESERVED = {"student", "name", "status", "auto_score", "auto_max", "total", "notes", "file"}
RESERVED |= {"adjustment", "comment", "unmarked", "version"}


@dataclass(frozen=True)
class WrittenPart:
    """A part that a person marks."""

    name: str
    points: float
    question: str
    label: str  # What the hand-out leaves in the answer cell.
    model: str  # The model answer and the rubric.
    number: str = ""  # As the question's text has it, such as "2d". Empty if it has none.


@dataclass(frozen=True)
class Master:
    path: Path
    notebook: NotebookNode
    given: list[str]  # The locked code cells: set-up and data.
    questions: dict[str, Question]
    points: dict[str, float]
    written: dict[str, WrittenPart]

    @property
    def auto_max(self) -> float:
        return sum(self.points.values())

    @property
    def total(self) -> float:
        return self.auto_max + sum(part.points for part in self.written.values())

    def label(self, name: str) -> str:
        """What a message calls a part: its number, if it has one."""
        return (self.questions.get(name) or self.written[name]).number or name

    @property
    def title(self) -> str:
        heading = re.match(r"# (.+)", self.notebook.cells[0].source)
        return heading[1] if heading else self.path.stem


def load_master(path: Path) -> Master:
    """Read a master, running its given cells and hidden tests but none of its solutions."""
    try:
        notebook = nbformat.read(path, as_version=4)
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        raise HomeworkError(f"{path} cannot be read as a notebook: {error}") from error
    master = Master(path, notebook, [], {}, {}, {})
    namespace: dict[str, Any] = {"__name__": "__main__", "STUDENT_ID": NO_ID}
    heading = Heading()
    grade_ids: set[str] = set()
    for index, cell in enumerate(notebook.cells):
        with report_errors_at(f"{path.name}, cell {index + 1}"):
            record_role(cell, heading, grade_ids)
            hidden_regions.validate(cell.source, role(cell))
            if role(cell) == "given":
                _add_given(master, cell, namespace)
            elif role(cell) == "test":
                _add_question(master, cell, heading, namespace)
                heading = Heading()
            elif role(cell) == "written":
                _add_written(master, cell, heading, notebook.cells[index - 1])
                heading = Heading()
            elif cell.cell_type == "markdown":
                heading.read(cell.source)
    if (
        not master.questions
        or sum(SET_UP in source for source in master.given) != 1
        or not any(ID_LINE.search(cell.source) for cell in notebook.cells)
    ):
        raise HomeworkError(
            f'{path.name} is not a master: it needs a cell with `STUDENT_ID = "..."`, another with '
            f"`hw = {SET_UP}`, and at least one hidden test. See docs/questions.md."
        )
    return master


@contextlib.contextmanager
def report_errors_at(place: str) -> Iterator[None]:
    """Report any failure of the instructor's own code as a fault at this place in the master."""
    try:
        yield
    except Exception as error:
        cause = error if isinstance(error, HomeworkError) else f"{type(error).__name__}: {error}"
        if isinstance(error, NameError):
            cause = (
                f"{cause}. A hidden test sees only the set-up cell, cells that start with "
                "`# Given`, and earlier hidden tests."
            )
        raise HomeworkError(f"{place}: {cause}") from error


def _run(source: str, namespace: dict[str, Any]) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        exec(source, namespace)


def _name_and_points(master: Master, cell: NotebookNode, heading: Heading) -> tuple[str, float]:
    name, points = cell.metadata.nbgrader.grade_id, float(cell.metadata.nbgrader.points)
    if not name.isidentifier():
        raise HomeworkError(f"a part's name must be a Python name, and {name!r} is not.")
    if name in RESERVED or name in master.points or name in master.written:
        raise HomeworkError(f"the name {name!r} is taken. Choose another, in its check too.")
    if heading.points not in (None, points):
        logging.getLogger(__name__).warning(
            f"{master.path.name}, {name}: the question says {heading.points:g} points, but the "
            f"{points:g} in the cell's nbgrader metadata count. To go by the question, move the "
            "cell's text into a new cell."
        )
    return name, points


def _add_given(master: Master, cell: NotebookNode, namespace: dict[str, Any]) -> None:
    if ID_LINE.search(cell.source):
        raise HomeworkError("give `STUDENT_ID = ...` a plain cell of its own, above this one.")
    master.given.append(cell.source)
    _run(cell.source, namespace)


def _add_question(
    master: Master, cell: NotebookNode, heading: Heading, namespace: dict[str, Any]
) -> None:
    name, master.points[name] = _name_and_points(master, cell, heading)
    answers = [other.source for other in master.notebook.cells if role(other) == "answer"]
    if not re.search(rf"\b{name}\b", "\n".join(answers)):
        raise HomeworkError(
            f"no solution defines `{name}`. Put it in a cell above, between ### BEGIN SOLUTION and "
            "### END SOLUTION, or students will be handed it."
        )
    _run(hidden_regions.inside(cell.source), namespace)
    hw = namespace.get("hw")
    if not isinstance(hw, Homework) or set(hw.questions) - set(master.questions) != {name}:
        raise HomeworkError(
            f"the hidden test must state one question, named {name!r} as its check."
        )
    master.questions[name] = replace(
        hw.questions[name], number=heading.number, subject=heading.subject
    )


def _add_written(
    master: Master, cell: NotebookNode, heading: Heading, previous: NotebookNode
) -> None:
    name, points = _name_and_points(master, cell, heading)
    label = hidden_regions.replace(cell.source, lambda _: "").strip()
    if not label or any(label == part.label for part in master.written.values()):
        raise HomeworkError(
            'start the cell with a line that no other has, such as "**Your answer to 2c.**", by '
            "which the answer is found if a student's editor drops the metadata."
        )
    master.written[name] = WrittenPart(
        name, points, previous.source, label, hidden_regions.inside(cell.source), heading.number
    )
