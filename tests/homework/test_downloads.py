"""Files named as Canvas and Moodle name them, on their way in and back."""

import io
import json
import zipfile
from dataclasses import replace

import nbformat
import pytest
from homework_kit import solved

from olscourse.homework.gradebooks import feedback, students
from olscourse.homework.gradebooks.roster import read_roster
from olscourse.homework.marking.marks import Marks
from olscourse.homework.marking.master import load_master
from olscourse.homework.marking.sent_files import SentFile
from olscourse.homework.selfchecks.errors import HomeworkError
from olscourse.homework.selfchecks.verdicts import Verdict

CANVAS = """\
Student,ID,SIS User ID,Set 1 (72)
"Lee, Ann",11,s1,
"Roy, Bo",13,s2,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade
Participant 7,Zoë Lee,zl@uni.example,Submitted,,10.00
Participant 8,Bo Roy,br@uni.example,Submitted,,10.00
"""
ANONYMOUS_GERMAN = """\
ID,Status,Bewertung,Bestwertung,Bewertung kann geändert werden,Zuletzt geändert,Kommentar
Teilnehmer/in7,Zur Bewertung abgegeben,,"10,00",Ja,-,
Teilnehmer/in8,Zur Bewertung abgegeben,,"10,00",Ja,-,
"""


@pytest.fixture
def match(handout, tmp_path):
    def run(sheet, files):
        """`files` gives each name its bytes, or the ID in a notebook. Returns class and roster."""
        sent = []
        for name, held in files.items():
            data = held if isinstance(held, bytes) else json.dumps(solved(handout, held)).encode()
            sent.append(SentFile(name, lambda data=data: data))
        group = students.find_students(sent)
        (tmp_path / "sheet.csv").write_text(sheet, encoding="utf-8")
        roster = read_roster(tmp_path / "sheet.csv", [s.typed_id for s in group if s.has_id])
        students.match_to_roster(group, roster)
        return group, roster

    return run


@pytest.mark.parametrize(
    ("name", "late"),
    [
        ("team_12_11_900_h.ipynb", False),
        ("team_12_LATE_11_900_h.ipynb", True),
        ("de_lee_ann_LATE_11_900_h.ipynb", True),
        ("leeann_11_900_LATE_13_1_h.ipynb", False),
    ],
)
def test_canvass_names_with_underscores(match, name, late):
    (student,), _ = match(CANVAS, {name: "s1"})
    assert (student.label, student.sender.late, student.flags) == ("Lee, Ann (s1)", late, [])


def test_canvass_anonymous_files_go_together(match):
    files = {"LATE_anon_aB3x9_900_h.ipynb": "s2", "LATE_anon_aB3x9_901_p.jpg": b"photo"}
    (student,), _ = match(CANVAS, files)
    assert (student.id, student.sender.late, len(student.others)) == ("s2", True, 1)


@pytest.mark.parametrize(
    ("sheet", "name", "said"),
    [
        (CANVAS, "team_13_11_900_h.ipynb", "could be from Canvas's user 13 or 11"),
        (MOODLE, "Team A_7_assignsubmission_file/h.ipynb", "'Team A' as participant 7.*group"),
        (ANONYMOUS_GERMAN, "Gruppe 1_7_assignsubmission_file/h.ipynb", "group assignment"),
        (MOODLE, "Bo Roy_555_assignsubmission_file/h.ipynb", "both from the same one"),
        (MOODLE.replace("Full name", "x"), "Bo Roy_8_assignsubmission_file/h", "has no names"),
        ("Student ID,Name\ns1,A\ns1,B\n", "h.ipynb", "'s1', which is in 2 rows"),
    ],
)
def test_a_file_that_could_land_in_the_wrong_row_stops_the_run(match, sheet, name, said):
    with pytest.raises(HomeworkError, match=said):
        match(sheet, {name: "s1"})


@pytest.mark.parametrize(
    ("sheet", "names", "labels"),
    [
        (MOODLE, ["Zoe\u0308 Lee"], ["Zoë Lee (zl@uni.example)"]),
        (MOODLE, ["Team A-Zoë Lee"], ["Zoë Lee (zl@uni.example)"]),
        (ANONYMOUS_GERMAN, ["Teilnehmerin"], ["Teilnehmer/in7"]),
        (ANONYMOUS_GERMAN, ["Person", "Person"], ["Teilnehmer/in7", "Teilnehmer/in8"]),
    ],
)
def test_a_worksheet_without_students_ids_flags_nobody(match, sheet, names, labels):
    files = {
        f"{name}_{n}_assignsubmission_file/h.ipynb": f"s{n}" for n, name in enumerate(names, 7)
    }
    group, _ = match(sheet, files)
    assert [(s.label, s.flags) for s in group] == [(label, []) for label in labels]


def test_moodles_number_is_not_taken_for_canvass(match):
    (student,), _ = match(CANVAS, {"Bo Roy_11_assignsubmission_file/h.ipynb": "s2"})
    assert student.id == "s2"


def test_every_other_file_is_named(match, handout):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("h.ipynb", json.dumps(solved(handout, "s1")))
        archive.writestr("proof.jpg", "photo")
    files = {"leeann_11_9_h.zip": packed.getvalue(), "s2/h.ipynb": "s2", "s2/scan.pdf": b"%PDF"}
    group, _ = match(CANVAS, files)
    assert [s.flags for s in group] == [["also sent 'proof.jpg'"], ["also sent 'scan.pdf'"]]
    assert group[0].others[0].read() == b"photo"


def returned(master, group, roster, out):
    loaded = load_master(master)
    loaded.questions["slope"] = replace(loaded.questions["slope"], number="2b")
    verdict = Verdict("wrong", "Is $a<b$? <script>", typed="a = <b>\n\n= c")
    for student in group:
        student.marks = Marks(dict.fromkeys(loaded.questions, verdict), [])
    notes = feedback.write(out, loaded, group, roster, None)
    with zipfile.ZipFile(out / "feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}, notes


def test_canvas_gets_notebooks_under_its_own_names(match, master, tmp_path):
    group, roster = match(CANVAS, {"all/leeann_11_900_h.ipynb": "s1", "by_mail.ipynb": "s2"})
    files, notes = returned(master, group, roster, tmp_path)
    assert list(files) == ["leeann_11_900_h.ipynb"] and "by hand: 'Roy, Bo (s2)'" in notes[1]
    nbformat.validate(notebook := nbformat.reads(files["leeann_11_900_h.ipynb"], 4))
    text = notebook.cells[0].source
    assert "Lee, Ann (s1)" in text and "<strong>2b</strong>" in text and "Is $a<b$?" in text
    assert "<script" not in text and "secret" not in text
    assert "a = &lt;b&gt;&#10;&#10;= c" in text


def test_moodle_gets_pages_under_the_worksheets_numbers(match, master, tmp_path):
    sent = {"Zoë Lee_7_assignsubmission_file/h.ipynb": "zl", "by_mail.ipynb": "br"}
    files, _ = returned(master, *match(MOODLE, sent), tmp_path)
    assert "Zoë Lee" in files.pop("Participant_7_assignsubmission_file_feedback.html")
    assert "Bo Roy" in files.pop("Participant_8_assignsubmission_file_feedback.html")
    assert not files
