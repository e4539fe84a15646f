"""Work out whose each submission is, and flag what does not add up."""

import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import PurePosixPath

from olscourse.homework.gradebooks.roster import MOODLE, Roster, RosterEntry, comparable_id
from olscourse.homework.gradebooks.senders import Sender, check_moodle_download, sender_of
from olscourse.homework.marking import submission
from olscourse.homework.marking.marks import Marks
from olscourse.homework.marking.master import Master
from olscourse.homework.marking.sent_files import SentFile, zipped_with_notebook
from olscourse.homework.marking.written_answers import Answers, find_written_answers
from olscourse.homework.selfchecks.errors import HomeworkError
from olscourse.homework.selfchecks.samples import NO_ID

MAX_LISTED = 20


@dataclass(eq=False)
class Student:
    """One row of marks.csv, filled in as grading goes on."""

    file: SentFile
    notebooks: list[SentFile] = field(default_factory=list)
    typed_id: str | None = None
    others: list[SentFile] = field(default_factory=list)  # Photographs, scans and the like.
    sender: Sender = field(default_factory=Sender)
    id: str = ""
    stem: str = ""  # A distinct name for the files that we write about this student.
    entry: RosterEntry | None = None
    flags: list[str] = field(default_factory=list)
    marks: Marks | None = None  # Stays None where the file could not be read or run.
    written: dict[str, float] = field(default_factory=dict)
    adjustment: float | None = None
    adjustment_pending: bool = False  # One was typed for earlier work, and none yet for this.
    comment: str = ""

    @property
    def has_id(self) -> bool:
        return self.typed_id not in (None, "", NO_ID)

    @property
    def own_id(self) -> str:
        """The typed ID, in the form in which IDs are compared. Empty if there is none."""
        return comparable_id(str(self.typed_id)) if self.has_id else ""

    @property
    def name(self) -> str:
        return self.entry.name if self.entry and self.entry.name != self.id else ""

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id

    @property
    def status(self) -> str:
        return "needs attention" if not self.marks else "flagged" if self.flags else "ok"

    def automatic(self, master: Master) -> float | None:
        return sum(self.marks.scores(master).values()) if self.marks else None

    def total(self, master: Master) -> float | None:
        """The total so far. None for work that could not be run and has no adjustment."""
        if not self.marks and self.adjustment is None:
            return None
        automatic = self.automatic(master) or 0
        return max(0, automatic + sum(self.written.values()) + (self.adjustment or 0))

    def unmarked(self, master: Master) -> int:
        """How many cells of written.csv the total still lacks."""
        missing = len(master.written) - len(self.written) + self.adjustment_pending
        return 0 if self.total(master) is None else missing

    def cells(self) -> list[list[submission.Cell]]:
        """Every notebook sent, read afresh so that a class is never in memory."""
        notebooks = []
        for file in self.notebooks:
            with contextlib.suppress(HomeworkError):  # Marking reports it.
                notebooks.append(submission.read(file))
        return notebooks

    def written_answers(self, master: Master) -> Answers:
        return find_written_answers(self.cells(), master)


def quoted_list(names: Iterable[str]) -> str:
    """Names for a message, quoted so that an ID cannot send control codes to the terminal."""
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - MAX_LISTED} more" if len(distinct) > MAX_LISTED else ""
    return ", ".join(map(repr, distinct[:MAX_LISTED])) + more


def notes_naming(whose: Mapping[str, list[str]]) -> list[str]:
    """A note for each remark that is true of anybody, with their names."""
    return [f"{remark}: {quoted_list(names)}." for remark, names in whose.items() if names]


def find_students(files: list[SentFile]) -> list[Student]:
    """A student for each file, until `match_to_roster` puts each sender's files together."""
    students = []
    for file in files:
        try:
            typed_id = submission.student_id(submission.read(file))
        except HomeworkError as error:
            students.append(Student(file, others=[file], flags=[f"{file.base_name}: {error}"]))
        else:
            students.append(Student(file, [file], typed_id, others=zipped_with_notebook(file)))
    return students


def match_to_roster(students: list[Student], roster: Roster | None) -> list[str]:
    """Join each sender's files, and set their entry, ID and flags. Returns notes."""
    for student in students:
        student.sender = sender_of(student.file.name, roster)
    check_moodle_download([student.sender for student in students], roster)
    if roster:
        _find_entries(students, roster)
    _join_files(students)

    known = roster.by_id if roster else {}
    typed = [student.own_id for student in students if student.has_id]
    # By default Moodle's worksheet has only e-mail addresses, and an anonymous one has nothing.
    has_ids = 2 * sum(own in known for own in typed) >= len(typed)
    for student in students:
        entry, own, flags = student.entry, student.own_id, student.flags
        stem = re.sub(r"\.\w+$", "", student.file.name)
        student.id = entry.student if entry else str(student.typed_id) if student.has_id else stem
        if len(student.notebooks) > 1:
            flags.append(f"sent {len(student.notebooks)} notebooks")
        if student.notebooks and student.others:
            flags.append(f"also sent {quoted_list(file.base_name for file in student.others)}")
        if student.notebooks and not student.has_id:
            flags.append("STUDENT_ID was not filled in")
        elif entry and own and entry not in known.get(own, []) and (has_ids or own in known):
            flags.append(f"mismatched ID: the notebook says {student.typed_id}")
        if roster and not entry:
            flags.append(f"{'the sending account is ' if own in known else ''}not on the roster")
    _tell_apart(students)
    if roster and not has_ids:
        return ["The roster lacks most of the IDs typed in the notebooks, so they are not checked."]
    return []


def _find_entries(students: list[Student], roster: Roster) -> None:
    """Match by the system's record of the sender; failing that, by a file's name or typed ID."""
    for student in students:
        sender, path = student.sender, PurePosixPath(student.file.name)
        # An account that the roster lacks is somebody else's, whatever ID the notebook gives.
        if sender.system == roster.system and sender.account.isdigit():
            student.entry = roster.entry_of(sender.system, sender.account)
            continue
        folders = [comparable_id(folder.name) for folder in path.parents]
        names = [comparable_id(path.stem), *folders, student.own_id]
        if name := next((name for name in names if name in roster.by_id), None):
            if name in folders and not sender.account:  # All that is in it has one sender.
                student.sender = Sender(account=f"folder {name}")
            entries = roster.by_id[name]
            entries = [e for e in entries if comparable_id(e.student) == name] or entries
            if len(entries) > 1:
                raise HomeworkError(
                    f"{student.file.name!r} has the ID {name!r}, which is in {len(entries)} rows "
                    "of the roster. Keep one row, or name the file with an ID that only one has."
                )
            student.entry = entries[0]
    if roster.system and not any(student.entry for student in students):
        raise HomeworkError(
            f"No sender is in {roster.system}'s sheet: {students[0].file.name!r}, for one, is not. "
            "Download both from the same assignment, or mark without --roster."
        )


def _join_files(students: list[Student]) -> None:
    """Put a sender's files together, except for notebooks that may be different people's."""
    hosts: dict[object, list[Student]] = defaultdict(list)
    joined = set()
    for student in sorted(students, key=lambda s: (not s.has_id, not s.notebooks)):
        # With the name too, since an e-mailed Amy_2026_10_5.jpg looks like Canvas's.
        account = student.sender.account and (student.sender.account, student.sender.name)
        earlier = hosts[student.entry or account]
        if host := next((other for other in earlier if _belongs_with(student, other)), None):
            host.notebooks += student.notebooks
            host.others += student.others
            host.flags += [flag for flag in student.flags if ".ipynb" in flag or not host.notebooks]
            joined.add(student)
        else:
            for owner in filter(None, [student.entry, account]):
                hosts[owner].append(student)
    students[:] = [student for student in students if student not in joined]


def _belongs_with(student: Student, other: Student) -> bool:
    if student.has_id:
        same_account = student.sender.account == other.sender.account != ""
        return same_account and student.own_id == other.own_id
    # Often the blank hand-out. Only the roster can vouch for a name that looks like Canvas's.
    return not student.notebooks or bool(student.entry) or student.sender.system == MOODLE


def _tell_apart(students: list[Student]) -> None:
    """Flag those who share an ID, and give each student a stem of their own."""
    claims = [{comparable_id(student.id), student.own_id} - {""} for student in students]
    counts, stems = Counter(chain(*claims)), Counter[str]()
    for student, own in zip(students, claims, strict=True):
        if any(counts[claim] > 1 for claim in own):
            student.flags.append("repeated ID: another submission has it too")
        stem = re.sub(r"[^\w@-]+", "_", student.id)[:60]
        stems[stem.casefold()] += 1
        student.stem = f"{stem}.{stems[stem.casefold()]}".removesuffix(".1")
