"""written.csv, in which the instructor types marks. What is typed there is never changed.

A row's `version` has two hashes. Written marks hold while the first does, which is of all that was
sent but code. An adjustment or comment needs the second too: of the notebooks and their marks.
"""

import contextlib
import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from olscourse.homework.gradebooks.roster import comparable_id
from olscourse.homework.gradebooks.sheets import Row, Sheet, as_cell, parse_mark, read_sheet
from olscourse.homework.gradebooks.students import Student, notes_naming
from olscourse.homework.marking.master import Master
from olscourse.homework.marking.sent_files import SentFile
from olscourse.homework.marking.written_answers import in_answer_cells, other_pictures
from olscourse.homework.selfchecks.errors import HomeworkError

FOR_ONE_SUBMISSION = ("adjustment", "comment")
OLD_ROW = " (old row: not counted)"  # Added to the ID.


def merge(path: Path, master: Master, students: list[Student]) -> list[str]:
    """Give marked students their typed marks, and the sheet its missing rows. Returns warnings."""
    to_type = [*master.written, *FOR_ONE_SUBMISSION]
    titles = ["student", "name", *to_type, "file", "version"]
    sheet = _read(path) if path.exists() else Sheet([titles])
    _check_shape(sheet, [*master.written, "file", *_perhaps_renamed(sheet, titles)], path)
    before = [list(row) for row in sheet.rows]
    if not sheet.columns("version"):
        sheet.titles["version"] = len(sheet.header)
        sheet.header.append("version")
    own_rows = _rows_of_each(sheet.records, students, path)
    used, whose = set(chain(*own_rows)), defaultdict(list)
    for row in sheet.records:
        if row not in used and _has(row, to_type):
            whose["what is typed belongs to no submission"].append(row["student"])
    for student, rows in zip(students, own_rows, strict=True):
        for warning in _merge_student(student, rows, sheet, master, path):
            whose[warning].append(student.label)
    if sheet.rows != before:
        sheet.write(path)
    return [f"In {path.name}, {note}" for note in notes_naming(whose)]


def _merge_student(
    student: Student, rows: list[Row], sheet: Sheet, master: Master, path: Path
) -> Iterator[str]:
    """Find or make the row for this work, and read it. Yields warnings."""
    to_type = [*master.written, *FOR_ONE_SUBMISSION]
    version = _version(student, master)
    for row in rows:
        # A row with no file was added by hand, perhaps before this work came.
        if "-" not in row["version"] and (row["version"] or row["file"]):
            row["version"] = _renewed(row["version"], version, student, master, path)
    current = [row for row in rows if row["version"].lower() == version]
    typed_in = [row for row in current if _has(row, to_type)]
    if len({tuple(row[title] for title in to_type) for row in typed_in}) > 1:
        raise HomeworkError(f"{path} has different rows for {student.id}. Keep one.")
    row = (typed_in or current or [_row_for(student, version, rows, sheet, master)])[0]
    for each in rows:
        label = "" if each["version"].lower() == version else OLD_ROW
        each["student"] = each["student"].removesuffix(OLD_ROW) + label
    for name, part in master.written.items():
        if (mark := _mark(row, name, 0, part.points, path)) is not None:
            student.written[name] = mark
    student.adjustment = _mark(row, "adjustment", -master.total, master.total, path)
    student.comment = row["comment"]

    earlier = [row for row in rows if row["version"].lower() != version and _has(row, to_type)]
    if earlier and master.written and not student.written:
        yield "the answers have changed since you typed marks, so fill in the new row"
    old = [row["adjustment"] for row in earlier if parse_mark(row["adjustment"])]
    if old and student.adjustment is None:
        student.adjustment_pending = True
        student.flags.append(f"the adjustment of {old[-1]} was for other work or other marks")
        yield (
            "the work or its automatic marks have changed since you typed an adjustment, so type "
            "it again, or 0, in the new row"
        )
    if not current and any(row["comment"] for row in earlier):
        yield "a comment on earlier work was not copied to the new row"
    if not (sheet.encoding.startswith("utf") or student.comment.isascii()):
        yield 'a comment was read as Western European; if it looks wrong, save as "CSV UTF-8"'


def _read(path: Path) -> Sheet:
    return read_sheet(path, lambda sheet: sheet.columns("student"), '"student"')


def _perhaps_renamed(sheet: Sheet, titles: list[str]) -> list[str]:
    """The columns that could be deleted, but whose contents may now be under another title."""
    unknown = set(range(len(sheet.header))) - set(sheet.columns(*titles))
    cells = [row.at(at) for row in sheet.records for at in unknown]
    return ["adjustment"] * any(map(parse_mark, cells)) + ["comment"] * any(cells)


def _check_shape(sheet: Sheet, needed: list[str], path: Path) -> None:
    if missing := [title for title in needed if not sheet.columns(title)]:
        raise HomeworkError(
            f"{path} has no column {missing[0]!r}. Put it back or, if the sheet belongs to another "
            "problem set, choose another --out."
        )
    for row in sheet.records:
        if "".join(row.cells[len(sheet.header) :]).strip():
            raise HomeworkError(
                f"{path}: the row of {row['student']} is longer than the header. Has a decimal "
                "comma split a mark in two?"
            )


def _has(row: Row, titles: Iterable[str]) -> bool:
    return any(row[title] for title in titles)


def _mark(row: Row, title: str, least: float, most: float, path: Path) -> float | None:
    mark = parse_mark(row[title])
    if row[title] and (mark is None or not least <= mark <= most):
        raise HomeworkError(
            f"{path}: {row['student']} has {row[title]!r} for {title}. Type a number from "
            f"{least:g} to {most:g}, or nothing."
        )
    return mark


def _rows_of_each(rows: list[Row], students: list[Student], path: Path) -> list[list[Row]]:
    """Each student's rows: by file, which tells repeated IDs apart, or else by ID."""
    by_file = {as_cell(student.file.name).strip().casefold(): student for student in students}
    ids = Counter(comparable_id(as_cell(student.id)) for student in students)
    by_id = {comparable_id(as_cell(student.id)): student for student in students}
    owned = defaultdict(list)
    for row in rows:
        named = comparable_id(row["student"].removesuffix(OLD_ROW))
        sender = by_file.get(row["file"].casefold())
        if sender and ids[named] == 1 and sender is not by_id[named] and sender.own_id != named:
            raise HomeworkError(
                f"{path}: the row of {row['student']} has the file of {sender.id}. If only some "
                "columns were sorted, undo that. Or else correct the cell under 'student'."
            )
        owned[sender or (by_id[named] if ids[named] == 1 else None)].append(row)
    return [owned[student] for student in students]


def _row_for(student: Student, version: str, rows: list[Row], sheet: Sheet, master: Master) -> Row:
    """The row for new work: one of the student's that is still true of it, or else a new one."""
    answers = version.partition("-")[0]
    same_answers = [row for row in rows if row["version"].lower().startswith(answers)]
    same_answers.sort(key=lambda row: OLD_ROW not in row["student"])  # The latest comes last.
    usable = same_answers[-1:] + [row for row in rows if not _has(row, master.written)]
    row = next((row for row in usable if not _has(row, FOR_ONE_SUBMISSION)), None)
    if row is None:
        row = Row(sheet, [""] * len(sheet.header))
        sheet.rows.append(row.cells)
        for name in master.written:
            row[name] = same_answers[-1][name] if same_answers else ""
    row["student"], row["name"] = as_cell(student.id), as_cell(student.name)
    row["file"], row["version"] = as_cell(student.file.name), version
    return row


def _version(student: Student, master: Master) -> str:
    """The version of this work. The letter stops a spreadsheet taking it for a number."""
    # Instructors' sheets hold these hashes: if their inputs change, typed marks stop counting.
    notebooks = student.cells()
    texts = [(cell.source, cell.pictures) for cell in chain(*notebooks) if not cell.is_code]
    written = [texts, in_answer_cells(notebooks, master), _checksums(student.others)]
    answers = _hash([*written, *(picture for _, picture in other_pictures(notebooks, master))])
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


def _renewed(old: str, version: str, student: Student, master: Master, path: Path) -> str:
    """Today's version for a row that has lost its own, or has this work's from release 0.1.0."""
    if not old:
        return version
    cells = student.cells()
    if old.lower() != "v" + _hash(in_answer_cells(cells, master) if cells else {}):
        return old
    # That version covered only the written answers. The last run's marks.csv tells the rest.
    marks = path.with_name("marks.csv")
    rows = _read(marks).records if marks.exists() else []
    now = (as_cell(student.file.name), parse_mark(as_cell(student.automatic(master))))
    is_same = any((row["file"], parse_mark(row["auto_score"])) == now for row in rows)
    return version if is_same else version.partition("-")[0] + "-earlier"
