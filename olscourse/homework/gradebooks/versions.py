"""The `version` by which a row of written.csv is tied to the work that it was typed for.

It has two hashes. Written marks hold while the first does, which is of all that was sent but code.
An adjustment or comment needs the second too: of the notebooks and their marks.
"""

import contextlib
import hashlib
import json
from itertools import chain
from pathlib import Path

from olscourse.homework.gradebooks.sheets import Sheet, as_cell, parse_mark, read_sheet
from olscourse.homework.gradebooks.students import Student
from olscourse.homework.marking.master import Master
from olscourse.homework.marking.sent_files import SentFile
from olscourse.homework.marking.written_answers import in_answer_cells, writing_in
from olscourse.homework.selfchecks.errors import HomeworkError


def version_of(student: Student, master: Master) -> str:
    """The version of this work. The letter stops a spreadsheet taking it for a number."""
    # Instructors' sheets hold these hashes: if their inputs change, typed marks stop counting.
    notebooks = student.cells()
    texts = [(cell.source, cell.pictures) for cell in chain(*notebooks) if cell.is_prose]
    writing = writing_in(notebooks, master)
    code = [(cell.source, cell.printed) for name, cell in writing if name and cell.is_code]
    pictures = [cell.other_pictures for name, cell in writing if name or not cell.is_code]
    answers = _hash([texts, code, _checksums(student.others), *chain(*pictures)])
    work = _hash([_checksums(student.notebooks), float(student.automatic(master) or 0)])
    return f"v{answers}-{work}"


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]


def _checksums(files: list[SentFile]) -> list[str]:
    checksums = []
    for file in files:
        with contextlib.suppress(HomeworkError):  # Marking reports it.
            checksums.append(hashlib.sha256(file.read()).hexdigest())
    return sorted(checksums)


def renewed(old: str, version: str, student: Student, master: Master, marks: Path) -> str:
    """Today's version for a row that has this work's from release 0.1.0."""
    cells = student.cells()
    answers = in_answer_cells(writing_in(cells, master), master) if cells else {}
    if old.lower() != "v" + _hash(answers):
        return old
    # That version covered only the written answers. The last run's marks.csv tells the rest.
    rows = read_by_student(marks).records if marks.exists() else []
    now = (as_cell(student.file.name), parse_mark(as_cell(student.automatic(master))))
    is_same = any((row["file"], parse_mark(row["auto_score"])) == now for row in rows)
    return version if is_same else version.partition("-")[0] + "-earlier"


def read_by_student(path: Path) -> Sheet:
    return read_sheet(path, lambda sheet: sheet.columns("student"), '"student"')
