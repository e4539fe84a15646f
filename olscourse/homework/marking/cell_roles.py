"""What each cell of a master is for, read from its text and recorded as nbgrader's metadata."""

import re
from dataclasses import dataclass

from nbformat import NotebookNode

from olscourse.homework.selfchecks.errors import HomeworkError

SET_UP = "Homework(STUDENT_ID)"
GIVEN = re.compile(r"\s*# *Given\b")
CHECK = re.compile(r"""hw\.check\(['"](\w+)['"]\)\s*$""")
PART_NUMBER = re.compile(r"^(?:\*\*|#+ )(\d+(?:\.\d+)?[a-z]?)\b", re.MULTILINE)
POINTS = re.compile(r"\((\d+(?:\.\d+)?) (?:point|mark)s?\b")
SUBJECT = re.compile(r"`([^`\n=]+)=`")


@dataclass
class Heading:
    """What a question's text says of its part, as in `**2b** (3 points)`."""

    number: str = ""
    points: float | None = None
    subject: str = ""  # As in "Start with `v =`".

    def read(self, text: str) -> None:
        for found in PART_NUMBER.finditer(text):
            self.number, self.points = found[1], None
            text = found.string[found.start() :]
        # The first, because the question may go on to speak of a plot's "(30 points)".
        if self.points is None and (points := POINTS.search(text)):
            self.points = float(points[1])
        self.subject = ["", *SUBJECT.findall(text)][-1].strip()


def role(cell: NotebookNode) -> str:
    """The kind of cell: "answer" (code), "written", "test", "given" (locked code) or ""."""
    flags = cell.metadata.get("nbgrader", {})
    if flags.get("solution"):
        return "written" if flags.get("grade") else "answer"
    if cell.cell_type != "code":
        return ""
    return "test" if flags.get("grade") else "given" if flags.get("locked") else ""


def record_role(cell: NotebookNode, heading: Heading, taken: set[str]) -> None:
    """Give a cell the metadata that it lacks, or that was copied with it from another cell."""
    kind = role(cell) or _role_in_text(cell)
    if not kind:
        return
    own = cell.metadata.get("nbgrader", {}).get("grade_id") if role(cell) else None
    if kind == "test":
        if not (check := CHECK.search(cell.source)):
            raise HomeworkError('the cell must end, after its hidden test, with hw.check("name").')
        name = check[1]
    elif own and own not in taken:
        name = own
    elif kind == "written" and heading.number:
        name = f"written_{heading.number.replace('.', '_')}"
    else:
        name = f"{kind}_{len(taken) + 1}"
    taken.add(name)

    is_marked, is_solved = kind in ("test", "written"), kind in ("answer", "written")
    if name == own and (not is_marked or "points" in cell.metadata.nbgrader):
        return
    flags = {"grade": is_marked, "solution": is_solved, "locked": not is_solved}
    cell.metadata["nbgrader"] = flags | {"grade_id": name, "schema_version": 3}
    if is_marked:
        if heading.points is None:
            raise HomeworkError("the question above it must state its points: **2b** (3 points).")
        cell.metadata.nbgrader["points"] = heading.points


def _role_in_text(cell: NotebookNode) -> str:
    if cell.cell_type != "code":
        return "written" if "BEGIN SOLUTION" in cell.source else ""
    if "BEGIN HIDDEN TESTS" in cell.source:
        return "test"
    if "BEGIN SOLUTION" in cell.source:
        return "answer"
    return "given" if SET_UP in cell.source or GIVEN.match(cell.source) else ""
