"""The class list: Canvas's gradebook, Moodle's grading worksheet, or a plain list of IDs.

Each system's columns are first given the titles of Moodle's English worksheet, then read alike.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from olscourse.homework.gradebooks.sheets import (
    SHORTENED,
    Row,
    Sheet,
    as_cell,
    normalise_title,
    parse_mark,
    read_sheet,
)
from olscourse.homework.selfchecks.errors import HomeworkError
from olscourse.homework.selfchecks.samples import normalise_id

CANVAS, MOODLE = "Canvas", "Moodle"
# ACCOUNT holds the numbers that are in the names of downloaded files.
ACCOUNT, GRADE, MAXIMUM, NAME = "Identifier", "Grade", "Maximum grade", "Full name"
# Best first.
ID_TITLES = (
    *("SIS User ID", "Student ID", "ID number", "Student number", "SIS Login ID", "Username"),
    *("ID", "Email address", "Email", "Student", ACCOUNT),
)
ASSIGNMENT = re.compile(r"(.*?)\s*[(（](\d+)[)）]")
PARTICIPANT = re.compile(r"(\D{3,})(\d+)")
NARROWEST_WORKSHEET = 7


@dataclass(frozen=True, eq=False)
class RosterEntry:
    student: str
    name: str
    account: str
    row: Row


@dataclass
class Roster:
    sheet: Sheet
    rows: list[Row]  # The students'.
    system: str = ""  # Empty for a plain list, which has no marks or accounts.
    possible: str = ""  # What the sheet says that the assignment is out of.
    entries: list[RosterEntry] = field(default_factory=list)
    by_account: dict[str, RosterEntry] = field(default_factory=dict)
    by_id: dict[str, list[RosterEntry]] = field(default_factory=dict)  # By any ID in the row.

    def entry_of(self, system: str, account: str) -> RosterEntry | None:
        return self.by_account.get(account) if system == self.system else None

    def is_exempt(self, entry: RosterEntry) -> bool:
        """Whether the system would drop a mark in this row."""
        is_locked = entry.row["Grade can be changed"].lower() == "no"
        return is_locked or (self.system == CANVAS and entry.row[GRADE].upper() in ("EX", "N/A"))

    def expects_work_from(self, entry: RosterEntry) -> bool:
        # Canvas's Test Student is known by its login, because its name is translated.
        is_test = re.fullmatch(r"[0-9a-f]{40}", entry.row["SIS Login ID"].lower())
        return not (is_test or self.is_exempt(entry))

    def fill(self, entry: RosterEntry, mark: float) -> None:
        comma = "," in self.possible or ("." not in self.possible and self.sheet.separator == ";")
        entry.row[GRADE] = as_cell(mark).replace(".", "," if comma else ".")


def comparable_id(student_id: str) -> str:
    """An ID without leading zeros, grouping or a decimal, all of which spreadsheets change."""
    text = re.sub(r"^(\d+)\.00?$", r"\1", normalise_id(student_id))
    if re.fullmatch(r"\d{1,3}([,.\s]\d{3})+", text):
        text = re.sub(r"\D", "", text)
    return text.lstrip("0")


def read_roster(path: Path, typed_ids: Collection[str], column: str | None = None) -> Roster:
    """Read a roster. Its ID column is the one that holds most of the notebooks' `typed_ids`."""
    sheet = read_sheet(
        path,
        lambda sheet: sheet.columns(*ID_TITLES) or _participant_columns(sheet),
        "an ID column, as Canvas and Moodle export it",
    )
    titled = sheet.columns(*ID_TITLES)
    roster = _canvas(sheet, column, path) or _moodle(sheet, path) or _plain(sheet, column, path)

    # Translated titles are unknown, so any column before the marks may hold the IDs.
    others = range(sheet.columns(GRADE)[0] if roster.system else len(sheet.header))
    columns = [at for at in (*titled, *others) if any(row.at(at) for row in roster.rows)]
    if not columns:
        raise HomeworkError(f"{path} lists no students.")
    typed = set(map(comparable_id, typed_ids))
    id_column = max(columns, key=lambda at: len(typed & _ids(row.at(at) for row in roster.rows)))
    for row in roster.rows:
        account = row[ACCOUNT] if roster.system else ""
        if not (student := row.at(id_column) or account):
            continue
        if any(re.fullmatch(SHORTENED, text) for text in (student, account)):
            raise HomeworkError(
                f"{path}: a spreadsheet has shortened the ID in {row.cells[:4]}. Export the file "
                "again, and use it without saving it from the spreadsheet."
            )
        in_parts = " ".join(filter(None, [row["First name"], row["Last name"], row["Surname"]]))
        name = in_parts or row[NAME] or row["Name"] or row["Student name"] or row["Student"]
        number = comparable_id(PARTICIPANT.sub(r"\2", account))
        roster.entries.append(entry := RosterEntry(student, name, number, row))
        for alias in _ids(map(row.at, [id_column, *titled])):
            roster.by_id.setdefault(alias, []).append(entry)
        if number and roster.by_account.setdefault(number, entry) is not entry:
            raise HomeworkError(f"{path} has two rows for {account!r}. Keep one.")
    return roster


def _ids(cells: Iterable[str]) -> set[str]:
    """The IDs in some cells. An e-mail address also stands for what is before its @."""
    ids = set(map(comparable_id, cells))
    return (ids | {comparable_id(text.partition("@")[0]) for text in ids}) - {""}


def _canvas(sheet: Sheet, wanted: str | None, path: Path) -> Roster | None:
    matches = (ASSIGNMENT.fullmatch(title.strip()) for title in sheet.header)
    assignments = {at: found for at, found in enumerate(matches) if found}
    if not (assignments and sheet.columns("ID")):
        return None
    chosen = [
        at
        for at, found in assignments.items()
        if wanted is None or normalise_title(wanted) in map(normalise_title, found.group(0, 1, 2))
    ]
    if len(chosen) != 1:
        titles = ", ".join(repr(found[0]) for found in assignments.values())
        raise HomeworkError(f"Say with --column which assignment in {path} to fill: {titles}.")
    sheet.titles |= {ACCOUNT: sheet.columns("ID")[0], GRADE: chosen[0]}
    # "Points Possible" is among the rows with no ID.
    limits = (row[GRADE] for row in sheet.records if not row[ACCOUNT])
    possible = next((text for text in limits if parse_mark(text) is not None), "")
    return Roster(sheet, [row for row in sheet.records if row[ACCOUNT]], CANVAS, possible)


def _moodle(sheet: Sheet, path: Path) -> Roster | None:
    if not all(map(sheet.columns, [ACCOUNT, GRADE, MAXIMUM])):
        if not (participants := _participant_columns(sheet)):
            return None
        sheet.titles |= _titles_by_position(sheet, participants[0], path)
    if not (rows := [row for row in sheet.records if PARTICIPANT.fullmatch(row[ACCOUNT])]):
        return None
    possible = parse_mark(rows[0][MAXIMUM])
    for row in rows:
        if not possible or parse_mark(row[MAXIMUM]) != possible:
            raise HomeworkError(
                f"{path}: the maximum grade should be one number, the same in every row, but "
                f"{row[ACCOUNT]!r} has {row[MAXIMUM]!r}. Download the worksheet again."
            )
    return Roster(sheet, rows, MOODLE, rows[0][MAXIMUM])


def _plain(sheet: Sheet, column: str | None, path: Path) -> Roster:
    if column or sheet.columns("Scale", "SIS User ID", "SIS Login ID"):
        raise HomeworkError(
            f"{path} has no column to fill. Export it again: from Canvas once the assignment is "
            "published, or from Moodle with a grade in points."
        )
    return Roster(sheet, sheet.records)


def _participant_columns(sheet: Sheet) -> list[int]:
    """Where a worksheet in any language has one word and a different number in each full row."""
    if sum(bool(cell.strip()) for cell in sheet.header) < NARROWEST_WORKSHEET:
        return []
    rows = [row for row in sheet.records if sum(bool(cell.strip()) for cell in row.cells) > 2]
    other_ids = sheet.columns(*set(ID_TITLES) - {"ID", ACCOUNT})

    def fits(cells: set[str]) -> bool:
        words = {found and found[1] for found in map(PARTICIPANT.fullmatch, cells)}
        return len(cells) == len(rows) and len(words) == 1 and all(words)

    columns = (at for at in range(len(sheet.header)) if at not in other_ids)
    return [at for at in columns if fits({row.at(at) for row in rows})]


def _titles_by_position(sheet: Sheet, first: int, path: Path) -> dict[str, int]:
    """Moodle writes the participant first, and later the grade, its maximum and a word."""
    rows = [row for row in sheet.records if PARTICIPANT.fullmatch(row.at(first))]
    is_first = not any(map(rows[0].at, range(first)))
    # From the right: in a small class, a student number can look like a maximum.
    for at in reversed(range(first + 3, len(sheet.header) if is_first else 0)):
        most, *others = {parse_mark(row.at(at)) for row in rows}
        grades = [parse_mark(row.at(at - 1) or "0") for row in rows]
        fits = most and not others and all(grade is not None and grade <= most for grade in grades)
        if fits and all(row.at(at + 1) and parse_mark(row.at(at + 1)) is None for row in rows):
            # The name follows the participant, unless marking is anonymous and the status does.
            name = {NAME: first + 1} if at > first + 3 and not sheet.columns(NAME, "Name") else {}
            return name | {ACCOUNT: first, GRADE: at - 1, MAXIMUM: at}
    raise HomeworkError(
        f"{path} looks like Moodle's worksheet in another language than English, whose columns "
        "are found by their order: the participant first, and later the grade, with the maximum "
        "on its right. Columns have been moved, a grade is not a number, or the maximum is not "
        "the same in every row. Download it again."
    )
