"""Enter the totals in the instructor's sheet, and say what to know before uploading it."""

from collections import Counter, defaultdict
from pathlib import Path

from olscourse.homework.gradebooks.roster import CANVAS, GRADE, MOODLE, Roster
from olscourse.homework.gradebooks.sheets import parse_mark
from olscourse.homework.gradebooks.students import Student, notes_naming
from olscourse.homework.marking.master import Master

COMPLETE, PARTIAL = "gradebook.csv", "gradebook-partial.csv"
SEVERAL = "No total, because a student has several submissions (remove all but one)"
ABOVE_MAXIMUM = "Above the sheet's maximum, which Canvas allows and Moodle skips"
EXEMPT = {
    CANVAS: "No total, because Canvas has EX (excused) or N/A (not assigned, or anonymous and not "
    "yet posted)",
    MOODLE: "No total, because Moodle says that the grade cannot be changed",
}


def write(
    roster: Roster | None, students: list[Student], master: Master, scale: bool, out: Path
) -> list[str]:
    """Write the roster with its totals, as PARTIAL while marks are missing. Returns notes."""
    if not (roster and roster.system):
        notes = ["The roster was read as a plain list of IDs, so no gradebook was written."]
        stale = [f"The gradebook in {out} is from an earlier run. Pass --roster to renew it."]
        has_old = any((out / name).exists() for name in (COMPLETE, PARTIAL))
        return (notes if roster else []) + (stale if has_old else [])
    factor, scaling = _scaling(parse_mark(roster.possible), master.total, scale)
    entered, notes = _enter_totals(roster, students, master, factor)
    waiting = any(student.unmarked(master) for student in entered)
    name, outdated = (PARTIAL, COMPLETE) if waiting else (COMPLETE, PARTIAL)
    notes += roster.sheet.regenerate(out / name, out / outdated)
    title = roster.sheet.header[roster.sheet.columns(GRADE)[0]].strip()
    state = "Some still lack a typed mark." if waiting else "No written mark is missing."
    notes.append(f"{out / name}: totals entered under {title!r}: {len(entered)}. {scaling} {state}")
    return notes


def _scaling(possible: float | None, total: float, scale: bool) -> tuple[float, str]:
    """The factor from the master's points to the sheet's, and a sentence that says so."""
    raw = f"They are raw points, out of {total:g}"
    if not scale or possible == total:
        return 1, f"{raw}."
    if not possible:
        return 1, f"{raw}, because the sheet does not say what the assignment is out of."
    scaled = f"They are scaled from {total:g} points to the sheet's {possible:g}"
    return possible / total, f"{scaled} (--no-scale turns that off)."


def _enter_totals(
    roster: Roster, students: list[Student], master: Master, factor: float
) -> tuple[list[Student], list[str]]:
    """Fill in the totals. Returns the students entered, and notes on the others."""
    claims = Counter(student.entry for student in students if student.total(master) is not None)
    entered, whose = [], defaultdict(list)
    for student in students:
        entry, total = student.entry, student.total(master)
        if not entry:
            whose["No total, because the sender is not on the roster"].append(student.label)
        elif roster.is_exempt(entry):
            whose[EXEMPT[roster.system]].append(student.label)
        elif not claims[entry]:
            whose["No total, because the work could not be read or run"].append(student.label)
        elif claims[entry] > 1:
            whose[SEVERAL].append(student.label)
        elif total is not None:
            before, mark = entry.row[GRADE], round(factor * total, 2)
            roster.fill(entry, mark)
            entered.append(student)
            if before and parse_mark(before) != mark:
                replaced = f"{student.label} had {before}"
                whose["A different mark in the sheet was replaced"].append(replaced)
            if mark > (parse_mark(roster.possible) or mark):
                whose[ABOVE_MAXIMUM].append(student.label)
    marked = {student.entry for student in entered}
    whose["No total this time, but the sheet's earlier mark stays"] = [
        entry.name or entry.student
        for entry in roster.entries
        if entry not in marked and parse_mark(entry.row[GRADE])
    ]
    return entered, notes_naming(whose)
