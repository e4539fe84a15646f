import csv
import io
import json
import re
import zipfile

import pytest
from homework_kit import read_csv, run_grade, save, solved

from olscourse.homework.gradebooks import command, roster, sheets, students, written_csv
from olscourse.homework.gradebooks.students import Student
from olscourse.homework.marking import cache
from olscourse.homework.marking.master import load_master
from olscourse.homework.marking.sent_files import SentFile, list_files
from olscourse.homework.selfchecks.errors import HomeworkError

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (71),Set 1 (72),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
"Müller, A",101,0071,am1,Econ 1,4.50,{},90.00
"Two, B",102,0072,bt2,Econ 1,EX,{},
"Three, C",103,0073,ct3,Econ 1,,3.00,
"Four, D",104,0074,df4,Econ 1,1.00,,20.00
"""
MOODLE = """\
Identifier,Full name,ID number,Email address,Status,Grade,Maximum Grade,Grade can be changed,Last modified (grade),Feedback comments
Participant 901,A Müller,0071,am1@uni.example,Submitted for grading,{},10.00,Yes,-,
Participant 902,B Two,0072,bt2@uni.example,No submission,,10.00,Yes,-,"Good, thanks"
"""  # noqa: E501
GERMAN = """\
ID;Vollständiger Name;Matrikelnummer;Status;Bewertung;Bestwertung;Bewertung kann geändert werden
Teilnehmer/in901;A Müller;0071;Zur Bewertung abgegeben;{};10,00;Ja
Teilnehmer/in902;B Two;0072;Keine Abgabe;;10,00;Ja
"""
NO_KNOWN_TITLE = GERMAN.replace("ID", "Kennung").format("")


def separated(text, separator):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(csv.reader(io.StringIO(text)))
    return out.getvalue()


SAVED_AS = {
    "as exported": lambda text: text.encode(),
    "CSV UTF-8": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "Windows CSV": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "Unicode text": lambda text: separated(text, "\t").encode("utf-16"),
    "Mac CSV": lambda text: text.encode("mac_roman"),
    "Russian CSV": lambda text: text.replace("Müller", "Ђорђе").encode("cp1251"),
    "Japanese CSV": lambda text: text.replace("Müller", "佐藤、ポ").encode("cp932"),
    "tabs": lambda text: separated(text, "\t").encode(),
    "semicolons": lambda text: separated(text, ";").encode(),
    "title and gaps": lambda text: f"Marks for week 3\n\n{text}\n,,,\n".encode(),
    "capitals": lambda text: text.upper().encode(),
}


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize(("text", "account"), [(CANVAS, "101"), (MOODLE, "901")], ids=["C", "M"])
def test_one_cell_is_filled_and_every_other_byte_kept(tmp_path, text, account, saved):
    path = tmp_path / "sheet.csv"
    path.write_bytes(saved(text.format("", "")))
    book = roster.read_roster(path, ["71"], "set 1" if text is CANVAS else None)
    assert book.by_account[account].student == "0071"
    book.fill(book.entries[0], 8.5)
    book.sheet.write(path)
    assert path.read_bytes() == saved(text.format("8.5", ""))


@pytest.mark.parametrize("order", [range(9, -1, -1), [5, 9, 6, 1, 0, 2, 3, 4, 7, 8]])
def test_moodles_columns_in_another_order(tmp_path, order):
    def reordered(grade):
        out, rows = io.StringIO(), csv.reader(io.StringIO(MOODLE.format(grade)))
        csv.writer(out).writerows([row[at] for at in order] for row in rows)
        return out.getvalue().encode()

    path = tmp_path / "sheet.csv"
    path.write_bytes(reordered(""))
    book = roster.read_roster(path, ["71"])
    assert book.by_account["901"].student == "0071"
    book.fill(book.entries[0], 8.5)
    book.sheet.write(path)
    assert path.read_bytes() == reordered("8.5")


@pytest.mark.parametrize("title", ["ID", "Kennung"])
def test_moodle_in_another_language(tmp_path, title):
    path, text = tmp_path / "sheet.csv", "Woche 3\n" + GERMAN.replace("ID", title)
    path.write_bytes(text.format("").encode())
    book = roster.read_roster(path, ["0071"])
    book.fill(book.entries[0], 8.5)
    book.sheet.write(path)
    assert (book.entries[0].student, path.read_bytes()) == ("0071", text.format("8,5").encode())


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (CANVAS.encode(), "--column which assignment.*'Quiz \\(71\\)', 'Set 1 \\(72\\)'"),
        (b"PK\x03\x04\x14\x00\x06\x00", "workbook"),
        (b"a,b\n1,2\n", "no header row with an ID column"),
        (NO_KNOWN_TITLE.replace("10,00", "", 1).encode(), "not the same in every row"),
        (b'Student ID,Name\n1,A\n2,"B\n3,C\n', "line 3: a cell starts with a quotation mark"),
        (GERMAN.format("").replace(";;10,00", ";10,00;").encode(), "moved"),
        (CANVAS.replace("Quiz (71)", "Quiz").replace("104", "101").encode(), "two rows for '101'"),
        (b"Student,ID,SIS Login ID,Section\nA,1,a,E\n", "no column to fill"),
        (b"", "is empty"),
        (b"Student ID\n", "lists no students"),
        (b"Student ID\n2E+11\n", "shortened the ID"),
        (MOODLE.replace(",,10.00", ",,n/a").encode(), "'Participant 902' has 'n/a'"),
        (b"Student ID\n2.0271E+11\n", "shortened the ID"),
        (MOODLE.replace("10.00", "").encode(), "maximum grade should be one number"),
        (b"Student,ID,SIS User ID,Section\nA,1,2,E\n", "no column to fill"),
    ],
)
def test_a_sheet_that_cannot_be_used_gets_its_cause(tmp_path, data, said):
    (tmp_path / "sheet.csv").write_bytes(data)
    with pytest.raises(HomeworkError, match=said):
        roster.read_roster(tmp_path / "sheet.csv", [])


@pytest.mark.parametrize("title", ["ID", "Kennung"])
@pytest.mark.parametrize("order", [range(6, -1, -1), [0, 1, 2, 3, 5, 4, 6], [0, 1, 3, 4, 2, 5, 6]])
def test_a_translated_worksheet_with_moved_columns_is_refused(tmp_path, order, title):
    rows = [line.split(";") for line in GERMAN.replace("ID", title).format("").splitlines()]
    text = "\n".join(";".join(row[at] for at in order) for row in rows)
    (tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
    with pytest.raises(HomeworkError, match="found by their order.*Columns have been moved"):
        roster.read_roster(tmp_path / "sheet.csv", [])


def sender(name, typed_id):
    file = SentFile(name, bytes)
    return Student(file, [file], typed_id)


def test_whose_each_submission_is(tmp_path):
    (tmp_path / "sheet.csv").write_text(MOODLE.format(""), encoding="utf-8")
    group = [
        sender("A Müller_901_assignsubmission_file_/hw.ipynb", "0072"),
        sender("B Two_902_assignsubmission_file_hw.ipynb", "72"),
        sender("late.ipynb", "x9"),
        sender("nameless.ipynb", "..."),
    ]
    students.match_to_roster(
        group, roster.read_roster(tmp_path / "sheet.csv", ["0072", "72", "x9"])
    )
    assert [(s.id, [flag.split(":")[0] for flag in s.flags]) for s in group] == [
        ("0071", ["mismatched ID", "repeated ID"]),
        ("0072", ["repeated ID"]),
        ("x9", ["not on the roster"]),
        ("nameless", ["STUDENT_ID was not filled in", "not on the roster"]),
    ]


@pytest.mark.parametrize("saved", ["20270071.0", "20,270,071", "20\xa0270\xa0071", "020270071"])
def test_an_id_is_known_after_a_spreadsheet_formats_it(saved):
    assert roster.comparable_id(saved) == "20270071"


def test_names_that_only_look_like_canvass_do_not_merge_two_students(handout, tmp_path):
    for student in ("2001", "2002"):
        save(solved(handout, student), tmp_path / f"hw_1_{student}_final.ipynb")
    save(solved(handout, "2003"), tmp_path / ".ipynb")
    group = students.find_students(list_files(tmp_path))
    students.match_to_roster(group, None)
    assert sorted(student.typed_id for student in group) == ["2001", "2002", "2003"]


def merged(master, path, *senders):
    group = [sender(*who) for who in senders]
    students.match_to_roster(group, None)
    warnings = written_csv.merge(path, load_master(master), group)
    return [student.written for student in group], warnings


def test_typed_marks_survive_excel_and_a_missing_file(master, tmp_path):
    path = tmp_path / "written.csv"
    typed = b"Student;Why;Comment;File;Mine\r\n71;2,5;caf\xe9;a.ipynb;x\r\n\r\ngone;1;;g.ipynb\r\n"
    path.write_bytes(typed)
    marks, warnings = merged(master, path, ("a.ipynb", "0071"), ("new.ipynb", "n"))
    assert marks == [{"why": 2.5}, {}]
    assert "belongs to no submission: 'gone'" in warnings[0]
    assert "lost its version" in warnings[1]
    assert "\"CSV UTF-8\": '0071'" in warnings[2]
    versions = rb";(version|v[-0-9a-f]+)\r"
    assert re.sub(versions, b"\r", path.read_bytes()) == typed + b"n;;;new.ipynb;\r\n"


def test_a_row_with_no_version_is_not_applied_to_another_file(master, tmp_path):
    (path := tmp_path / "written.csv").write_text("student,why,file\ns1,2,a.ipynb\n")
    marks, warnings = merged(master, path, ("a-2.ipynb", "s1"))
    assert marks == [{}] and "fill in the new row" in warnings[0]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("student,why,file,version\ns1,1,a.ipynb,\ns1,2,a.ipynb,\n", "different rows.*'why'"),
        ("student,why,adjustment,adjustment,file\ns1,1,,-1,a.ipynb\n", "two columns 'adjustment'"),
        ("s1,1,a.ipynb,v1-2\nstudent,why,file,version\n", "students above its titles"),
    ],
)
def test_a_badly_merged_or_sorted_sheet_is_refused(master, tmp_path, text, said):
    (tmp_path / "written.csv").write_text(text)
    with pytest.raises(HomeworkError, match=said):
        merged(master, tmp_path / "written.csv", ("a.ipynb", "s1"))


def test_assistants_rows_that_do_not_clash_are_read_together(master, tmp_path):
    text = "student,why,adjustment,file\ns1,2,,a.ipynb\ns1,,-1,a.ipynb\n"
    (tmp_path / "written.csv").write_text(text)
    students.match_to_roster(group := [sender("a.ipynb", "s1")], None)
    written_csv.merge(tmp_path / "written.csv", load_master(master), group)
    assert (group[0].written, group[0].adjustment) == ({"why": 2}, -1)


def test_a_row_is_not_claimed_by_a_name_that_only_looks_like_canvass(master, tmp_path):
    (path := tmp_path / "written.csv").write_text("student,why,file\ns1,2,hw_1_71_a.ipynb\n")
    assert "no submission: 's1'" in merged(master, path, ("hw_1_72_a.ipynb", "s2"))[1][0]


def test_a_dated_photograph_is_not_joined_to_anothers_notebook(handout, tmp_path):
    save(solved(handout, "s1"), tmp_path / "Amy_2026_10_15.ipynb")
    (tmp_path / "Bob_2026_10_16.jpg").write_text("photo")
    students.match_to_roster(group := students.find_students(list_files(tmp_path)), None)
    assert [len(student.others) for student in group] == [0, 1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_accents_are_read_however_excel_saves_them(master, tmp_path, encoding):
    path, comment = tmp_path / "written.csv", "Très bien – don’t stop"
    path.write_text(f"student,why,comment,file\nZoë,2,{comment},a.ipynb\n", encoding)
    group = [sender("a.ipynb", "Zoë"), sender("Søren.ipynb", "Søren")]
    students.match_to_roster(group, None)
    written_csv.merge(path, load_master(master), group)
    assert (group[0].written, group[0].comment) == ({"why": 2}, comment)
    assert "\nSøren,,,Søren.ipynb,v" in path.read_text(encoding)


def test_a_name_that_a_plain_csv_cannot_hold_is_not_garbled(master, tmp_path):
    typed = b"student,why,comment,file\ns1,2,caf\xe9,a.ipynb\n"
    (tmp_path / "written.csv").write_bytes(typed)
    with pytest.raises(HomeworkError, match="cannot hold 'Ł'.*CSV UTF-8"):
        merged(master, tmp_path / "written.csv", ("a.ipynb", "s1"), ("Łukasz.ipynb", "s2"))
    assert (tmp_path / "written.csv").read_bytes() == typed


@pytest.mark.parametrize("typed", ["4", "-1", "good", "2-Jan", "nan", "2,5"])
def test_a_mistyped_mark_is_named_and_kept(master, tmp_path, typed):
    text = f"student,why,comment,file\ns1,{typed},,a.ipynb\n"
    (tmp_path / "written.csv").write_text(text)
    with pytest.raises(HomeworkError, match="s1"):
        merged(master, tmp_path / "written.csv", ("a.ipynb", "s1"))
    assert (tmp_path / "written.csv").read_text() == text


def test_parts_with_like_names_keep_their_own_columns(master, tmp_path):
    loaded = load_master(master)
    loaded.written["Why_"] = loaded.written["why"]
    (tmp_path / "written.csv").write_text("student,why,Why_,file\ns1,1,2,a.ipynb\n")
    students.match_to_roster(group := [sender("a.ipynb", "s1")], None)
    written_csv.merge(tmp_path / "written.csv", loaded, group)
    assert group[0].written == {"why": 1, "Why_": 2}


def test_a_plain_list_is_said_to_give_no_gradebook(master, handout, tmp_path, capsys):
    (tmp_path / "list.csv").write_text("Student ID\ns1\n")
    sent = save(solved(handout, "s1"), tmp_path / "a.ipynb")
    marked = run_grade(master, sent, tmp_path / "out", "--roster", tmp_path / "list.csv")
    assert marked.marks["s1"]["status"] == "ok"
    assert "no gradebook was written" in capsys.readouterr().out


def test_from_canvas_download_to_gradebook(master, handout, tmp_path, monkeypatch):
    download, sheet, out = tmp_path / "submissions.zip", tmp_path / "canvas.csv", tmp_path / "out"
    sheet.write_text(CANVAS.format("", ""), encoding="utf-8")
    with zipfile.ZipFile(download, "w") as archive:
        archive.writestr("mullera_101_5001_hw_1_2_b.ipynb", json.dumps(solved(handout, "0071")))
        archive.writestr("mullera_101_5002_sketch.png", "picture")
        second = solved(handout, "0072", middle="middle = 0")
        archive.writestr("twob_LATE_102_5003_hw.ipynb", json.dumps(second))
        archive.writestr("threec_103_5004_hw.pdf", "%PDF")
    arguments = [master, download, out, "--roster", sheet, "--column", "Set 1"]

    marked = run_grade(*arguments)
    assert [(row["student"], row["status"], row["auto_score"]) for row in marked.rows] == [
        ("0071", "flagged", "7"),
        ("0073", "needs attention", ""),
        ("0072", "ok", "5"),
    ]
    assert (out / "gradebook-partial.csv").read_text("utf-8") == CANVAS.format(14, 10)
    assert not (out / "gradebook.csv").exists()
    assert [row["unmarked"] for row in marked.rows] == ["1", "", "1"]
    assert "Your total" not in (out / "feedback" / "0071.html").read_text()
    assert "no penalty is applied here: &#39;Two, B (0072)" in (out / "summary.html").read_text()

    written = out / "written.csv"
    typed = written.read_bytes().replace(b'A",,,', b'A",2.5,,Well put.').replace(b"0071", b"71")
    typed = typed.replace(b'B",,,', b'B",0,-1,')
    written.write_bytes(typed)
    monkeypatch.setattr(cache, "mark", lambda *_: pytest.fail("unchanged work was run again"))
    run_grade(*arguments, "--no-scale")
    assert (out / "gradebook.csv").read_text("utf-8") == CANVAS.format(9.5, 4)
    assert not (out / "gradebook-partial.csv").exists()
    assert "4 out of 10</strong>, with an adjustment" in (out / "feedback/0072.html").read_text()
    assert "Well put." in (out / "feedback" / "0071.html").read_text()
    assert marked.marks["0071"]["notes"] == "also sent 'mullera_101_5002_sketch.png'"
    answers = (out / "written" / "why.html").read_text("utf-8")
    assert "<h3>Müller, A (0071): 2.5</h3>" in answers and 'src=".sent/0071-1.png"' in answers
    assert (out / "written" / ".sent" / "0071-1.png").read_text() == "picture"

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(command, "mark_student", interrupt)
    assert command.main([str(master), str(download), "--out", str(out)]) == 130
    assert written.read_bytes() == typed
    assert read_csv(out / "marks.csv")[0]["total"] == "9.5"


@pytest.mark.parametrize("typed", ["\N{MINUS SIGN}1.5", "－１．５"])
def test_a_mark_is_read_in_any_keyboards_signs(typed):
    assert sheets.parse_mark(typed) == -1.5


def test_canvass_column_is_known_in_wide_brackets(tmp_path):
    (tmp_path / "sheet.csv").write_text("Student,ID,Set 1 （72）\nA,101,\n", "utf-8")
    assert roster.read_roster(tmp_path / "sheet.csv", []).system == roster.CANVAS
