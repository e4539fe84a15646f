"""A term of resubmissions, absences and sorting: what is typed never reaches other work."""

import csv
import json
import random

import pytest
from homework_kit import read_csv, solved

from olscourse.homework.gradebooks import roster, students, written_csv
from olscourse.homework.marking.marks import Marks
from olscourse.homework.marking.master import load_master
from olscourse.homework.marking.sent_files import SentFile

PEOPLE = ["ann", "bo", "cy"]
SYSTEMS = {
    "Canvas": (
        "{who}_10{at}_{sent}_hw.ipynb",
        "Student,ID,SIS User ID,Set (7)",
        "{who},10{at},s{at},",
    ),
    "Moodle": (
        "{who}_10{at}_assignsubmission_file/hw.ipynb",
        "Identifier,Full name,ID number,Grade,Maximum grade",
        "Participant 10{at},{who},s{at},,10",
    ),
    "e-mail": ("{who} ({sent}).ipynb", "Name,Student ID", "{who},s{at}"),
}


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("seed", range(30))
def test_what_is_typed_stays_with_its_work(master, handout, tmp_path, system, seed):
    rng, loaded, sheet = random.Random(seed), load_master(master), tmp_path / "written.csv"
    file_name, header, row = SYSTEMS[system]
    listed = [row.format(who=who, at=at) for at, who in enumerate(PEOPLE)]
    (tmp_path / "roster.csv").write_text("\n".join([header, *listed]))
    book = roster.read_roster(tmp_path / "roster.csv", ["s0"])
    work = {who: {"id": at, "text": 0, "code": 0, "sent": 1} for at, who in enumerate(PEOPLE)}
    marks, comments, last_seen = {}, {}, {}

    def file_of(who):
        now = work[who]
        notebook = solved(handout, f"s{now['id']}", why=str(now["text"]), middle=str(now["code"]))
        name = file_name.format(who=who, at=PEOPLE.index(who), sent=now["sent"])
        return SentFile(name, json.dumps(notebook).encode)

    for run in range(8):
        who, what = rng.choice(PEOPLE), rng.choice(["text", "code", "id"])
        if what != "id" or system != "e-mail":  # An e-mailed file is known only by its ID.
            work[who] |= {what: rng.randrange(2), "sent": work[who]["sent"] + 1}
        present = [who for who in PEOPLE if rng.random() < 0.8] or PEOPLE
        group = students.find_students([file_of(who) for who in present])
        students.match_to_roster(group, book if run >= seed % 3 else None)
        for student in group:
            student.marks = Marks({}, [])
        written_csv.merge(sheet, loaded, group)

        rows = read_csv(sheet)
        for who, student in zip(present, group, strict=True):
            answer = (who, work[who]["text"])
            exactly = (*answer, work[who]["code"], work[who]["id"])
            assert student.written.get("why") in (None, marks.get(answer), marks.get(exactly)), (
                run,
                who,
            )
            assert student.comment in ("", comments.get(exactly)), (run, who)
            if last_seen.get(who) == work[who]:
                assert student.written and student.comment, (run, who)
            (own,) = [
                r for r in rows if (r["student"], r["file"]) == (student.id, student.file.name)
            ]
            own["why"] = marks[answer] = marks[exactly] = rng.randrange(300) / 100
            own["comment"] = comments[exactly] = f"{who} in run {run}"
            last_seen[who] = dict(work[who])
        rng.shuffle(rows)
        with sheet.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
