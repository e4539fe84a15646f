"""Write what the marker reads: marks.csv, the written answers and the class summary."""

import contextlib
import shutil
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import jinja2

from olscourse.homework.gradebooks import gradebook, safe_html
from olscourse.homework.gradebooks.roster import Roster
from olscourse.homework.gradebooks.sheets import Sheet, as_cell
from olscourse.homework.gradebooks.students import Student, notes_naming, quoted_list
from olscourse.homework.marking.master import Master
from olscourse.homework.marking.written_answers import ELSEWHERE
from olscourse.homework.selfchecks.errors import HomeworkError
from olscourse.homework.selfchecks.sections import describe_section, section_address
from olscourse.markup.fonts import FONTS

SHEETS = ("marks.csv", "written.csv", gradebook.COMPLETE, gradebook.PARTIAL)
SMALLEST_CLASS = 3  # With fewer, a part that nobody gets right is no surprise.
SAFE_TO_OPEN = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic", ".pdf", ".txt"}
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("pages")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
TEMPLATES.filters |= {
    "mark": as_cell,
    "typeset": safe_html.markdown,
    "for_notebook": safe_html.for_notebook,
    "describe_section": describe_section,
    "section_address": section_address,
}
TEMPLATES.globals["ELSEWHERE"] = ELSEWHERE


def class_notes(
    students: list[Student], roster: Roster | None, master: Master, out: Path
) -> list[str]:
    """What the instructor should know about the class as a whole."""
    present = {student.entry for student in students}
    expected = filter(roster.expects_work_from, roster.entries) if roster else []
    absent = [entry.name or entry.student for entry in expected if entry not in present]
    status = {s: s.entry.row["Status"].lower() if s.entry else "" for s in students}  # Moodle's.
    late = [s.label for s in students if s.sender.late or "late" in status[s].split()]
    over = [student.label for student in students if (student.total(master) or 0) > master.total]
    notes = notes_naming(
        {
            "Late, says the download or roster; no penalty is applied here": late,
            "Marked, but still a draft": [s.label for s in students if "draft" in status[s]],
            "An adjustment takes the total above full marks": over,
            "On the roster with no submission": absent,
        }
    )
    questions = master.questions.values()
    missed = [q.number or q.name for q in questions if not _tally(q.name, students)[0]]
    if missed and sum(student.marks is not None for student in students) >= SMALLEST_CLASS:
        question = "Was the hand-out made from this master?"
        notes.insert(0, f"Nobody got {quoted_list(missed)} right. {question}")
    if untyped := sum(student.unmarked(master) for student in students):
        whose = quoted_list(student.label for student in students if student.unmarked(master))
        notes.append(
            f"Marks still to type, which count as 0 for now ({untyped} in all): {whose}. Type them "
            f"in {out / 'written.csv'} and run this command again."
        )
    return notes


def write_marks(out: Path, master: Master, students: list[Student]) -> list[str]:
    records = [_marks_of(student, master) for student in students]
    rows = [list(map(as_cell, record.values())) for record in records]
    return Sheet([list(records[0]), *rows]).regenerate(out / "marks.csv")


def _marks_of(student: Student, master: Master) -> dict[str, str | float | None]:
    scores = (student.marks.scores(master) if student.marks else {}) | student.written
    return {
        "student": student.id,
        "status": student.status,
        "auto_score": student.automatic(master),
        "auto_max": master.auto_max,
        **{part: scores.get(part) for part in [*master.points, *master.written]},
        "adjustment": student.adjustment,
        "total": student.total(master),
        "unmarked": student.unmarked(master) or None,
        "notes": "; ".join(student.flags),
        "file": (student.marks and student.marks.file) or student.file.name,
        "name": student.name,
    }


def write_pages(out: Path, master: Master, students: list[Student], notes: list[str]) -> None:
    package, font = FONTS["math"]
    shutil.copyfile(str(distribution(package).locate_file(font)), out / ".math.ttf")
    shutil.rmtree(sent := out / "written" / ".sent", ignore_errors=True)
    values = {
        "master": master,
        "students": students,
        "notes": notes,
        "copies": {student.stem: list(_copy_other_files(student, sent)) for student in students},
        "parts": {name: _tally(name, students) for name in master.questions},
        "marked": sum(student.marks is not None for student in students),
    }
    for name, part in master.written.items():
        write_page("written.html", out / "written" / f"{name}.html", part=part, **values)
    write_page("summary.html", out / "summary.html", **values)


def write_page(template: str, path: Path, **values: Any) -> None:
    path.parent.mkdir(exist_ok=True)
    # Streamed, so that a class's answers are never in memory together.
    TEMPLATES.get_template(template).stream(values).dump(str(path), "utf-8", errors="replace")


def _copy_other_files(student: Student, folder: Path) -> Iterator[tuple[str, str]]:
    """Each other file's name, and the address of a copy if it is safe to open."""
    for count, file in enumerate(student.others, 1):
        copy = folder / f"{student.stem}-{count}{Path(file.name).suffix.lower()}"
        address = ""
        if copy.suffix in SAFE_TO_OPEN:
            folder.mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(HomeworkError):  # It is still named.
                copy.write_bytes(file.read())
                address = f"{folder.name}/{copy.name}"
        yield file.base_name, address


def _tally(name: str, students: list[Student]) -> tuple[int, list[tuple[str, int]]]:
    """How many got a part right, and what the others were told, commonest first."""
    verdicts = [student.marks.verdicts[name] for student in students if student.marks]
    general = {"blank": "No answer.", "unusable": "It gave no answer that could be judged."}
    told = Counter(general.get(v.outcome, v.message) for v in verdicts if not v.right)
    return len(verdicts) - told.total(), told.most_common()
