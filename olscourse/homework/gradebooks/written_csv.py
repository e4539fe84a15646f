"""written.csv, in which the instructor types marks. What is typed there is never changed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from olscourse.homework.gradebooks.roster import MOODLE, comparable_id
from olscourse.homework.gradebooks.senders import sender_of
from olscourse.homework.gradebooks.sheets import SHORTENED, Row, Sheet, as_cell, parse_mark
from olscourse.homework.gradebooks.students import Student, notes_naming
from olscourse.homework.gradebooks.versions import read_by_student, renewed, version_of
from olscourse.homework.marking.master import Master
from olscourse.homework.selfchecks.errors import HomeworkError

FOR_ONE_SUBMISSION = ("adjustment", "comment")
OLD_ROW = " (old row: not counted)"  # Added to the ID.
# A spreadsheet shortens a number of 12 digits, and keeps only 15. A word before it prevents that.
LONG_ID, AS_TEXT = r"\d{12,}", "ID "
ROUNDED = rf"{SHORTENED}|\d{{15}}0+"
SPREADSHEET_ERROR = r"#\S+[?!]|Err:\d+"


def merge(path: Path, master: Master, students: list[Student]) -> list[str]:
    """Give marked students their typed marks, and the sheet its missing rows. Returns warnings."""
    to_type = [*master.written, *FOR_ONE_SUBMISSION]
    titles = ["student", "name", *to_type, "file", "version"]
    sheet = read_by_student(path) if path.exists() else Sheet([titles])
    _check_shape(sheet, [*master.written, "file", *_perhaps_renamed(sheet, titles)], path)
    before = [list(row) for row in sheet.rows]
    if not sheet.columns("version"):
        sheet.titles["version"] = len(sheet.header)
        sheet.header.append("version")
    versions = {student: version_of(student, master) for student in students}
    rows_of = _owners(sheet.records, versions, to_type, path)
    whose = defaultdict(list)
    for row in rows_of[None]:
        if _has(row, to_type):
            whose["what is typed belongs to no submission"].append(row["student"])
    for student, version in versions.items():
        for warning in _merge_student(student, version, rows_of[student], sheet, master, path):
            whose[warning].append(student.label)
    if sheet.rows != before:
        sheet.write(path)
    return [f"In {path.name}, {note}" for note in notes_naming(whose)]


def _owners(
    rows: list[Row], versions: dict[Student, str], to_type: list[str], path: Path
) -> dict[Student | None, list[Row]]:
    """Whose each row is: by the account that sent its file, or else by its file and its ID."""
    by_file, by_account, by_id = {}, {}, defaultdict(list)
    for student in versions:
        for file in [student.file, *student.notebooks, *student.others]:
            by_file[as_cell(file.name).strip().casefold()] = student
        # Only the roster can vouch for a name that looks like Canvas's.
        system, account = student.sender.system, student.sender.account
        if system == MOODLE or (student.entry and student.entry.account == account != ""):
            by_account[system, account] = student
        by_id[comparable_id(as_cell(student.id))].append(student)
    have_rows = {(by_file.get(row["file"].casefold()), _id(row)) for row in rows}
    names = Counter(as_cell(student.name) for student in versions if student.name)

    owned: dict[Student | None, list[Row]] = defaultdict(list)
    for row in rows:
        named = by_id[_id(row)][0] if len(by_id[_id(row)]) == 1 else None
        owner, sender = by_file.get(row["file"].casefold()), sender_of(row["file"], None)
        # The name is looked at too, because a spreadsheet may have rounded the IDs.
        name = row["name"]
        is_misnamed = owner and owner.name and name in names and name != as_cell(owner.name)
        if owner and (is_misnamed or (owner not in by_id[_id(row)] and owner.own_id != _id(row))):
            is_same_work = row["version"].lower() == versions[owner]
            if is_same_work and (named or is_misnamed) and not _is_old(row):
                raise HomeworkError(
                    f"{path}: the row of {name if is_misnamed else row['student']} has the file "
                    f"of {owner.id}. If only some columns were sorted, undo that. Or else correct "
                    "its ID, which a spreadsheet may have rounded."
                )
            if names[name] != 1 and re.fullmatch(ROUNDED, row["student"]) and _has(row, to_type):
                raise HomeworkError(
                    f"{path}: a spreadsheet has rounded the ID in the row of {row['file']}, so a "
                    "sort of only some columns would not show. See that what you typed is beside "
                    "the right file in every row, and then clear the rounded IDs."
                )
            owner = owner if is_same_work else None  # Two people's files can have one name.
        # Beside a row for the student's present file, this one is a namesake's, unless it is old.
        is_namesakes = (named, _id(row)) in have_rows and row["file"] and not _is_old(row)
        if named and sender.system and named.sender.system == sender.system:
            is_namesakes = is_namesakes or named.sender.account != sender.account
        owner = owner or by_account.get((sender.system, sender.account))
        owned[owner or (None if is_namesakes else named)].append(row)
    return owned


def _merge_student(
    student: Student, version: str, rows: list[Row], sheet: Sheet, master: Master, path: Path
) -> Iterator[str]:
    """Find or make the row for this work, and read it. Yields warnings."""
    to_type = [*master.written, *FOR_ONE_SUBMISSION]
    for row in rows:
        if row["version"] and "-" not in row["version"]:
            marks = path.with_name("marks.csv")
            row["version"] = renewed(row["version"], version, student, master, marks)
        elif not row["version"] and row["file"] == as_cell(student.file.name):
            row["version"] = version
            yield "a row had lost its version, so see that it was typed for the present work"
    current = [row for row in rows if row["version"].lower() == version and not _is_old(row)]
    had_row, current = bool(current), current or [_row_for(version, rows, sheet, master)]
    earlier = [row for row in rows if row not in current and _has(row, to_type)]
    # An assistant's copy may be from before a resubmission that changed only the code.
    label = _id(current[0]) if had_row else None
    pasted = [r for r in _same_answers(version, earlier) if _id(r) == label and not _is_old(r)]
    _label(student, rows, current)

    typed = Row(sheet, [])  # Assistants may each have typed part of it, in rows of their own.
    for title in to_type:
        sources = current + (pasted if title in master.written else [])
        typed[title], *others = {row[title] for row in sources} - {""} or {""}
        if others:
            raise HomeworkError(f"{path} has different rows for {student.id}, under {title!r}.")
    for name in master.written if pasted else []:
        current[0][name] = typed[name]
    if re.fullmatch(SPREADSHEET_ERROR, typed["comment"]):
        raise HomeworkError(
            f"{path}: the comment for {student.id} is {typed['comment']}, so a spreadsheet took it "
            "for a formula. Type it again, with no - or = at the start."
        )
    typed["student"] = student.id
    for name, part in master.written.items():
        if (mark := _mark(typed, name, 0, part.points, path)) is not None:
            student.written[name] = mark
    student.adjustment = _mark(typed, "adjustment", -master.total, master.total, path)
    student.comment = typed["comment"]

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
    if not student.comment and any(row["comment"] for row in earlier):
        yield "the comment in an old row is not sent, so copy it to the new row or clear it"
    if not (sheet.encoding.startswith("utf") or student.comment.isascii()):
        yield 'a comment was read as Western European; if it looks wrong, save as "CSV UTF-8"'


def _row_for(version: str, rows: list[Row], sheet: Sheet, master: Master) -> Row:
    """The row for new work: one of the student's that is still true of it, or else a new one."""
    same_answers = _same_answers(version, rows)
    same_answers = [row for row in same_answers if not _is_old(row)] or same_answers
    if len({tuple(row[name] for name in master.written) for row in same_answers}) > 1:
        same_answers = []  # There is no telling which marks were typed last.
    usable = same_answers[-1:] + [row for row in rows if not _has(row, master.written)]
    row = next((row for row in usable if not _has(row, FOR_ONE_SUBMISSION)), None)
    if row is None:
        row = Row(sheet, [""] * len(sheet.header))
        sheet.rows.append(row.cells)
    for name in master.written:
        row[name] = same_answers[-1][name] if same_answers else ""
    row["version"] = version
    return row


def _same_answers(version: str, rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["version"].lower().startswith(version.partition("-")[0])]


def _label(student: Student, rows: list[Row], current: list[Row]) -> None:
    """Name the rows as the reports name the student, which a roster may have changed."""
    as_text = AS_TEXT + student.id if re.fullmatch(LONG_ID, student.id) else ""
    for row in {*rows, *current}:
        is_same = _id(row) == comparable_id(as_cell(student.id))  # even if a spreadsheet recast it
        own_id = row["student"].removesuffix(OLD_ROW) if is_same else as_cell(student.id)
        row["student"] = (as_text or own_id) + ("" if row in current else OLD_ROW)
        row["name"] = row["name"] or as_cell(student.name)
        if row in current:
            row["file"] = as_cell(student.file.name)


def _id(row: Row) -> str:
    shown = row["student"].removesuffix(OLD_ROW)
    return comparable_id(re.sub(f"^{AS_TEXT}(?={LONG_ID})", "", shown))


def _is_old(row: Row) -> bool:
    return row["student"].endswith(OLD_ROW)


def _perhaps_renamed(sheet: Sheet, titles: list[str]) -> list[str]:
    """The columns that could be deleted, but whose contents may now be under another title."""
    unknown = set(range(len(sheet.header))) - set(sheet.columns(*titles))
    cells = [row.at(at) for row in sheet.records for at in unknown]
    return ["adjustment"] * any(map(parse_mark, cells)) + ["comment"] * any(cells)


def _check_shape(sheet: Sheet, needed: list[str], path: Path) -> None:
    for title in [*needed, *FOR_ONE_SUBMISSION]:
        if sheet.header.count(title) > 1:
            raise HomeworkError(f"{path} has two columns {title!r}. Put what they hold into one.")
    if missing := [title for title in needed if not sheet.columns(title)]:
        raise HomeworkError(
            f"{path} has no column {missing[0]!r}. Put it back or, if the sheet belongs to another "
            "problem set, choose another --out."
        )
    if any(Row(sheet, cells)["version"] for cells in sheet.rows[: sheet.header_at]):
        raise HomeworkError(f"{path} has students above its titles. Move the titles to the top.")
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
