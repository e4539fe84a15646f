"""Read who sent a file from the name that Canvas or Moodle gave it.

    Canvas             NAME_[LATE_]USER_FILE_original.ipynb, or NAME_[LATE_]USER_text.html
    Canvas, anonymous  [LATE_]anon_CODE_FILE_original.ipynb
    Moodle             NAME_PARTICIPANT_assignsubmission_file/original.ipynb

For a group, NAME is the group's. Canvas then gives one member's number, and Moodle the group's.
"""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from olscourse.homework.gradebooks.roster import ACCOUNT, CANVAS, MOODLE, Roster
from olscourse.homework.gradebooks.sheets import normalise_title
from olscourse.homework.selfchecks.errors import HomeworkError

# A lookahead, because a name with underscores and digits can be read in more than one way.
CANVAS_USER = re.compile(r"(?=_(\d+)_(?:(?!0\d)\d+_.|(?:text|link)\.html$))")
CANVAS_ANONYMOUS = re.compile(r"(LATE_)?(anon_[^_]+)_(?:\d+_.|(?:text|link)\.html$)")
MOODLE_PARTICIPANT = re.compile(r"([^/]*?)_(\d+)_+assignsubmission_")


@dataclass(frozen=True)
class Sender:
    """Every field is empty for a file that neither system named."""

    system: str = ""
    account: str = ""
    name: str = ""
    late: bool = False


def sender_of(path: str, roster: Roster | None) -> Sender:
    if found := MOODLE_PARTICIPANT.search(path):
        return Sender(MOODLE, found[2], found[1])
    file = PurePosixPath(path).name
    if found := CANVAS_ANONYMOUS.match(file):
        return Sender(CANVAS, found[2], late=bool(found[1]))
    readings = []
    for found in CANVAS_USER.finditer(file):
        before = file[: found.start()]
        name = re.sub(r"(?i)_late$", "", before)
        readings.append(Sender(CANVAS, found[1], name, late=name != before))
    on_roster = [r for r in readings if roster and roster.entry_of(CANVAS, r.account)]
    likely = [r for r in on_roster if _name_agrees(r, roster)] or on_roster
    if len({reading.account for reading in likely}) > 1:
        raise HomeworkError(
            f"{file!r} could be from Canvas's user {likely[0].account} or {likely[1].account}. "
            "Unzip the download, take the other number out of that name, and mark the folder."
        )
    return [*likely, *readings, Sender()][0]


def check_moodle_download(senders: list[Sender], roster: Roster | None) -> None:
    """Stop unless the numbers in the download are those of the worksheet's participants."""
    senders = [sender for sender in senders if sender.system == MOODLE]
    if not (senders and roster and roster.system == MOODLE):
        return
    listed = [sender for sender in senders if roster.entry_of(MOODLE, sender.account)]
    is_anonymous = len({s.name for s in listed}) == 1 and len({s.account for s in listed}) > 1
    if not is_anonymous and not any(_name_agrees(sender, roster) for sender in listed):
        example = [*listed, *senders][0]
        cause = "does not have" if any(e.name for e in roster.entries) else "has no names, so lacks"
        raise HomeworkError(
            f"The worksheet {cause} {example.name!r} as participant {example.account}, and no "
            "other sender matches. Moodle numbers participants afresh for each assignment: "
            "download both from the same one, and keep every column. If it is a group assignment, "
            "the numbers are the groups': mark it without --roster, and enter each group's total "
            "by hand."
        )


def _name_agrees(sender: Sender, roster: Roster | None) -> bool:
    entry = roster.entry_of(sender.system, sender.account) if roster else None
    if not entry:
        return False
    anonymous = entry.row[ACCOUNT].rstrip("0123456789")  # Moodle's word for "Participant".
    # Older versions of Moodle put the group's name before each member's.
    names = filter(None, map(normalise_title, [entry.name, anonymous]))
    return normalise_title(sender.name).endswith(tuple(names))
