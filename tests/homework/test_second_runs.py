"""Resubmissions and overruled totals: what could spoil an upload unseen."""

import csv
import hashlib
import json

import nbformat
import pytest
from homework_kit import LABEL, cell, read_csv, solved

from olscourse.homework.gradebooks import (
    gradebook,
    reports,
    roster,
    safe_html,
    students,
    written_csv,
)
from olscourse.homework.marking.marks import Marks
from olscourse.homework.marking.master import load_master
from olscourse.homework.marking.sent_files import SentFile
from olscourse.homework.selfchecks.errors import HomeworkError
from olscourse.homework.selfchecks.verdicts import Verdict

CANVAS = """\
Student,ID,SIS User ID,Set 1 (72)
Points Possible,,,20
A,101,s1,
B,102,s2,3
C,103,s3,
"""


@pytest.fixture
def course(master, tmp_path):
    loaded = load_master(master)

    def run(*senders, sheet=CANVAS, wrong=(), with_roster=True):
        """A run in which every readable notebook is right. Returns the class and the notes."""
        (tmp_path / "sheet.csv").write_text(sheet)
        group = students.find_students([file for files in senders for file in files])
        book = roster.read_roster(tmp_path / "sheet.csv", ["s1"])
        notes = students.match_to_roster(group, book if with_roster else None)
        verdicts = {n: Verdict("wrong" if n in wrong else "right") for n in loaded.questions}
        for student in group:
            student.marks = Marks(verdicts, []) if student.notebooks else None
        notes += written_csv.merge(tmp_path / "written.csv", loaded, group)
        notes += reports.class_notes(group, book, loaded, tmp_path)
        return group, "\n".join(notes + gradebook.write(book, group, loaded, True, tmp_path))

    return run


def sent(name, notebook):
    return [SentFile(name, lambda: json.dumps(notebook).encode())]


def type_in(folder, cells):
    """Fill the last row's mark, adjustment and comment."""
    above, _, below = (folder / "written.csv").read_text().rpartition(",,,,")
    (folder / "written.csv").write_text(f"{above},{cells},{below}")


def totals(path):
    return [row["Set 1 (72)"] for row in read_csv(path)][1:]


@pytest.mark.parametrize("name", ["a_101_1_hw.ipynb", "a_101_2_hw-1.ipynb"])
def test_a_mark_stays_with_the_answer_that_earned_it(course, handout, tmp_path, name):
    course(sent("a_101_1_hw.ipynb", solved(handout, "s1", why="A poor answer.")))
    type_in(tmp_path, "1,,")
    new_code = solved(handout, "s1", "import math", why="A poor answer.")
    assert course(sent(name, new_code))[0][0].written == {"why": 1}

    rewritten = sent(name, solved(handout, "s1", why="A good answer."))
    (student,), notes = course(rewritten)
    assert student.written == {} and "fill in the new row: 'A (s1)'" in notes
    assert not (tmp_path / "gradebook.csv").exists()
    type_in(tmp_path, "3,,")
    assert "new row" not in course(rewritten)[1]
    assert totals(tmp_path / "gradebook.csv") == ["20", "3", ""]
    assert [row["why"] for row in read_csv(tmp_path / "written.csv")] == ["1", "3"]


def test_a_resubmission_takes_over_a_row_with_nothing_typed(course, handout, tmp_path):
    course(sent("a_101_1_hw.ipynb", solved(handout, "s1", why="First.")))
    course(sent("a_101_2_hw.ipynb", solved(handout, "s1", why="Second.")))
    assert [row["file"] for row in read_csv(tmp_path / "written.csv")] == ["a_101_2_hw.ipynb"]


def test_an_unreadable_file_can_be_marked_by_hand(course, tmp_path):
    scan = sent("a_101_1_hw.pdf", "no notebook")
    assert "could not be read or run: 'A (s1)'" in course(scan)[1]
    type_in(tmp_path, "2,6,")
    course(scan)
    assert totals(tmp_path / "gradebook.csv") == ["16", "3", ""]


def test_an_adjustment_past_full_marks_is_named(course, handout, tmp_path):
    work = sent("a_101_1_hw.ipynb", solved(handout, "s1"))
    course(work)
    type_in(tmp_path, "3,+1,")
    notes = course(work)[1]
    assert "above full marks: 'A (s1)'" in notes and "Moodle skips: 'A (s1)'" in notes


def test_edits_to_the_gradebook_are_kept_aside(course, handout, tmp_path):
    work = sent("a_101_1_hw.ipynb", solved(handout, "s1"))
    course(work)
    assert "You had edited" not in course(work)[1]
    for count in (1, 2):
        (tmp_path / "gradebook-partial.csv").write_text(f"mine {count}")
        assert f"is now gradebook-partial-edited-{count}.csv" in course(work)[1]
    assert (tmp_path / "gradebook-partial-edited-1.csv").read_text() == "mine 1"


def test_the_blank_handout_sent_as_well_does_not_block_a_total(course, handout, master, tmp_path):
    blank = sent("a_101_2_hw.ipynb", nbformat.read(handout, 4))
    (student,), _ = course(sent("a_101_1_hw.ipynb", solved(handout, "s1", why="Mine.")) + blank)
    assert student.flags == ["sent 2 notebooks"]
    assert student.written_answers(load_master(master))["why"]["text"].strip() == "Mine."
    assert totals(tmp_path / "gradebook-partial.csv") == ["14", "3", ""]


def test_each_missing_or_replaced_total_is_named_with_its_cause(course, handout):
    _, notes = course(
        sent("a_101_1_hw.ipynb", solved(handout, "s1")),
        sent("by_email.ipynb", solved(handout, "s1")),
        sent("b_102_2_hw.ipynb", solved(handout, "s2")),
        sent("x_999_3_hw.ipynb", solved(handout, "x9")),
        wrong=["middle"],
    )
    for said in (
        "(remove all but one): 'A (s1)'.",
        "not on the roster: 'x9'.",
        "was replaced: 'B (s2) had 3'.",
        "no submission: 'C'.",
        "Nobody got 'middle' right",
        "under 'Set 1 (72)': 1.",
    ):
        assert said in notes


def test_a_strangers_file_with_a_students_id_is_not_entered(course, handout, tmp_path):
    group, _ = course(
        sent("a_101_1_hw.ipynb", solved(handout, "s1")),
        sent("x_999_3_hw.ipynb", solved(handout, "s2")),
    )
    assert [s.flags for s in group] == [[], ["the sending account is not on the roster"]]
    assert totals(tmp_path / "gradebook-partial.csv") == ["14", "3", ""]


@pytest.mark.parametrize("resubmitted", [True, False], ids=["mended work", "mended marking"])
def test_an_overruled_part_is_not_counted_twice(course, handout, tmp_path, resubmitted):
    work = sent("a_101_1_hw.ipynb", solved(handout, "s1"))
    course(work, wrong=["middle"])
    type_in(tmp_path, "1,2,I accept your median.")
    course(work, wrong=["middle"])
    assert totals(tmp_path / "gradebook.csv")[0] == "16"

    if resubmitted:
        work = sent("a_101_1_hw.ipynb", solved(handout, "s1", "import math"))
    assert "so copy it to the new row or clear it: 'A (s1)'" in course(work)[1]
    (student,), notes = course(work)
    assert (student.written, student.adjustment, student.comment) == ({"why": 1}, None, "")
    assert student.status == "flagged" and "again, or 0, in the new row: 'A (s1)'" in notes
    assert totals(tmp_path / "gradebook-partial.csv")[0] == "16"

    path = tmp_path / "written.csv"
    path.write_text(path.read_text().replace(",1,,,", ",1,0,,"))
    assert course(work)[0][0].status == "ok"
    assert totals(tmp_path / "gradebook.csv")[0] == "16"


def test_a_late_penalty_is_not_dropped_in_silence(course, handout, tmp_path):
    course(sent("a_LATE_101_1_hw.ipynb", solved(handout, "s1", why="First.")))
    type_in(tmp_path, "1,-2,")
    again = sent("a_LATE_101_2_hw.ipynb", solved(handout, "s1", why="Second."))
    course(again)
    type_in(tmp_path, "3,,")
    assert course(again)[0][0].flags == ["the adjustment of -2 was for other work or other marks"]
    assert not (tmp_path / "gradebook.csv").exists()


def test_a_mark_for_one_photograph_is_not_given_to_another(course, handout, tmp_path):
    notebook = sent("a_101_1_hw.ipynb", solved(handout, "s1"))
    course(notebook, sent("a_101_2_why.jpg", "first"))
    type_in(tmp_path, "1,,")
    assert course(notebook, sent("a_101_2_why.jpg", "first"))[0][0].written == {"why": 1}
    assert course(notebook, sent("a_101_2_why.jpg", "second"))[0][0].written == {}


@pytest.mark.parametrize(("last_score", "adjustment"), [(7, -1), (5, None)])
def test_a_row_typed_under_the_first_release_counts(
    course, handout, tmp_path, last_score, adjustment
):
    """Even where an answer on the question's line, which that release missed, is now found."""
    notebook = solved(handout, "s1", why="")
    cell(notebook, "why-question").source += " Mine."
    old = hashlib.sha256(b'{"why": {"pictures": [], "text": ""}}').hexdigest()[:8]
    header = "student,why,adjustment,comment,file,version"
    (tmp_path / "written.csv").write_text(f"{header}\ns1,2,-1,,a_101_1_hw.ipynb,v{old}\n")
    (tmp_path / "marks.csv").write_text(
        f"student,auto_score,file\ns1,{last_score},a_101_1_hw.ipynb"
    )
    for _ in range(2):
        (student,), _ = course(sent("a_101_1_hw.ipynb", notebook))
        assert (student.written, student.adjustment) == ({"why": 2}, adjustment)
        assert student.adjustment_pending == (adjustment is None)


def test_canvass_exempt_rows_and_test_student(course, handout, tmp_path):
    sheet = f"""Student,ID,SIS Login ID,Set 1 (72)
        Points Possible,,,20\nA,101,s1,N/A\nB,102,s2,N/A\nC,103,s3,\nTestperson,104,{"3f" * 20},"""
    notes = course(sent("a_101_1_hw.ipynb", solved(handout, "s1")), sheet=sheet)[1]
    assert totals(tmp_path / "gradebook.csv") == ["N/A", "N/A", "", ""]
    assert "not yet posted): 'A (s1)'" in notes and "'Set 1 (72)': 0." in notes
    assert "no submission: 'C'." in notes


def test_raw_points_are_not_entered_silently(course, handout):
    work = sent("a_101_1_hw.ipynb", solved(handout, "s1"))
    notes = course(work, sheet=CANVAS.replace(",20", ",#REF!"))[1]
    assert "raw points, out of 10, because the sheet does not say" in notes


def test_only_canvas_exempts_a_row(course, handout, tmp_path):
    sheet = "Identifier,Full name,ID number,Grade,Maximum grade\nParticipant 7,A,s1,n/a,10\n"
    notes = course(sent("A_7_assignsubmission_file/h.ipynb", solved(handout, "s1")), sheet=sheet)[1]
    assert read_csv(tmp_path / "gradebook-partial.csv")[0]["Grade"] == "7"
    assert "was replaced: 'A (s1) had n/a'" in notes


def rewrite(folder, change):
    """Edit written.csv as a list of rows by title, as a spreadsheet's user does."""
    rows = change(read_csv(folder / "written.csv"))
    with (folder / "written.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def test_sorting_only_some_columns_is_refused(course, handout, tmp_path):
    work = [sent(f"x_10{n}_{n}_hw.ipynb", solved(handout, f"s{n}")) for n in (1, 2)]
    course(*work)
    rewrite(tmp_path, lambda rows: [rows[0] | {"student": "s2"}, rows[1] | {"student": "s1"}])
    with pytest.raises(HomeworkError, match="row of s2 has the file of s1"):
        course(*work)


def test_a_row_typed_for_a_missing_student_is_not_applied_to_late_work(course, handout, tmp_path):
    first = sent("a_101_1_hw.ipynb", solved(handout, "s1"))
    course(first)
    rewrite(tmp_path, lambda rows: [*rows, {"student": "s2", "why": 0, "comment": "Nothing came"}])
    (_, late), notes = course(first, sent("b_102_2_hw.ipynb", solved(handout, "s2")))
    assert (late.written, late.comment) == ({}, "")
    assert "fill in the new row: 'B (s2)'" in notes


def test_an_old_row_says_so_and_its_mark_never_comes_back(course, handout, tmp_path):
    def resubmit(code):
        work = solved(handout, "s1", middle=code)
        return course(sent("a_101_1_hw.ipynb", work))[0][0]

    resubmit("first = 1")
    type_in(tmp_path, "1,,Thin.")
    resubmit("second = 1")
    rewrite(tmp_path, lambda rows: [rows[1] | {"why": 2}, rows[0]])
    assert resubmit("third = 1").written == {"why": 2}
    shown = [row["student"] for row in read_csv(tmp_path / "written.csv")]
    assert shown == ["s1", "s1 (old row: not counted)"]
    assert resubmit("first = 1").written == {"why": 2}


@pytest.mark.parametrize(("title", "typed"), [("adjustment", "-1"), ("comment", "Late.")])
def test_a_renamed_column_is_not_passed_over(course, handout, tmp_path, title, typed):
    work = sent("a_101_1_hw.ipynb", solved(handout, "s1"))
    course(work)
    kept = [each for each in read_csv(tmp_path / "written.csv")[0].items() if each[0] != title]
    rewrite(tmp_path, lambda _: [dict(kept, mine=typed)])
    with pytest.raises(HomeworkError, match=f"no column '{title}'"):
        course(work)


@pytest.mark.parametrize("name", ["x_999_3_hw.ipynb", "X_9_assignsubmission_file/hw.ipynb"])
def test_a_download_with_nobody_from_the_gradebook_is_refused(course, handout, name):
    typed_id = "s2" if name.startswith("x") else "stranger"
    with pytest.raises(HomeworkError, match="No sender is in Canvas's sheet"):
        course(sent(name, solved(handout, typed_id)))


def test_all_that_is_in_a_folder_named_with_an_id_is_one_students(course, handout):
    notebook = solved(handout, "s1")
    files = sent("s1/x.ipynb", notebook), sent("s1/y.ipynb", notebook), sent("s1/x/p.jpg", "photo")
    (student,), _ = course(*files)
    assert student.flags == ["sent 2 notebooks", "also sent 'p.jpg'"]


def test_moodles_locked_late_and_draft_rows_are_named(course, handout, tmp_path):
    sheet = """Identifier,Full name,ID number,Status,Grade,Maximum grade,Grade can be changed
        Participant 7,A,s1,Submitted for grading - 2 days late,,10,No
        Participant 8,B,s2,Draft (not submitted),,10,Yes"""
    notes = course(
        sent("A_7_assignsubmission_file/h.ipynb", solved(handout, "s1")),
        sent("B_8_assignsubmission_file/h.ipynb", solved(handout, "s2")),
        sheet=sheet,
    )[1]
    assert [row["Grade"] for row in read_csv(tmp_path / "gradebook-partial.csv")] == ["", "7"]
    for said in ("cannot be changed: 'A (s1)'", "applied here: 'A (s1)'.", "a draft: 'B (s2)'."):
        assert said in notes


def test_a_picture_that_code_shows_is_part_of_the_answer(course, handout, master, tmp_path):
    def showing(picture):
        notebook = solved(handout, "s1", why="")
        shown = nbformat.v4.new_output("display_data", {"image/png": picture})
        notebook.cells.append(nbformat.v4.new_code_cell("Image('work.png')", outputs=[shown]))
        return course(sent("a_101_1_hw.ipynb", notebook))[0][0]

    answer = showing("AAAA").written_answers(load_master(master))["why"]
    assert answer["pictures"] == [("image/png", "AAAA")]
    type_in(tmp_path, "1,,")
    assert (showing("AAAA").written, showing("BBBB").written) == ({"why": 1}, {})


def test_a_link_and_a_rarer_picture_are_shown_wherever_they_are(course, handout, master):
    notebook, link = solved(handout, "s1"), "See [my scan](https://example.org/scan)."
    pasted = {"p": {"image/webp": "AAAA"}}
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell(link, attachments=pasted))
    (student,), _ = course(sent("a_101_1_hw.ipynb", notebook))
    answer = student.written_answers(load_master(master))[""]
    assert (answer["text"].strip(), answer["pictures"]) == (link, [("image/webp", "AAAA")])


@pytest.mark.parametrize("names", [("a_101_1_h", "b_102_2_h", "b_102_3_h"), ("ann", "bo", "bo-2")])
def test_a_penalty_for_a_copy_never_lands_on_the_original(course, handout, tmp_path, names):
    original, copy, own = (
        sent(f"{name}.ipynb", solved(handout, typed))
        for name, typed in zip(names, ["s1", "s1", "s2"], strict=True)
    )
    course(original, copy, with_roster=False)
    type_in(tmp_path, "0,-6,A copy.")
    first, second = course(original, own)[0]
    assert (first.written, first.adjustment, first.comment) == ({}, None, "")
    assert second.adjustment is None


def test_rows_take_the_rosters_ids_and_names_when_it_comes(course, handout, tmp_path):
    work = [sent(f"x_10{n}_{n}_hw.ipynb", solved(handout, f"s{3 - n}")) for n in (1, 2)]
    course(*work, with_roster=False)
    type_in(tmp_path, "2,,")
    assert [student.written for student in course(*work)[0]] == [{}, {"why": 2}]
    rows = read_csv(tmp_path / "written.csv")
    assert [(row["student"], row["name"]) for row in rows] == [("s1", "A"), ("s2", "B")]


def test_a_file_name_used_again_by_another_student_takes_over_nothing(course, handout, tmp_path):
    first, second = (solved(handout, typed) for typed in ("s1", "s2"))
    course(sent("hw.ipynb", first))
    type_in(tmp_path, "2,,")
    (student,), notes = course(sent("hw.ipynb", second))
    assert student.written == {} and "no submission: 's1'" in notes
    both = course(sent("hw.ipynb", first), sent("hw-1.ipynb", second))[0]
    assert [student.written for student in both] == [{"why": 2}, {}]


def test_a_mark_that_the_sheet_keeps_from_before_is_named(course, handout):
    assert "earlier mark stays: 'B'." in course(sent("a_101_1_h.ipynb", solved(handout, "s1")))[1]


def test_rewording_the_master_keeps_what_was_typed(course, handout, master, tmp_path):
    work = sent("a_101_1_hw.ipynb", solved(handout, "s1"))
    (student,), _ = course(work)
    type_in(tmp_path, "1,-1,Late.")
    reworded = tmp_path / "reworded.ipynb"
    reworded.write_text(master.read_text().replace(LABEL, "**Write here:**"))
    assert written_csv.merge(tmp_path / "written.csv", load_master(reworded), [student]) == []
    assert (student.written, student.adjustment, student.comment) == ({"why": 1}, -1, "Late.")


def test_marks_come_back_with_the_answer_that_earned_them(course, handout, tmp_path):
    first, second = (sent("a_101_1_hw.ipynb", solved(handout, "s1", why=t)) for t in "AB")
    course(first)
    type_in(tmp_path, "1,,Thin.")
    course(second)
    course(first)
    (student,), notes = course(first)
    assert student.written == {"why": 1}
    assert "the comment in an old row is not sent" in notes


def test_an_assistants_other_mark_from_an_older_copy_is_not_dropped(course, handout, tmp_path):
    course(sent("a_101_1_hw.ipynb", solved(handout, "s1")))
    type_in(tmp_path, "1,,")
    (older,) = read_csv(tmp_path / "written.csv")
    new_code = sent("a_101_2_hw.ipynb", solved(handout, "s1", "import math"))
    course(new_code)
    rewrite(tmp_path, lambda rows: [*rows, older | {"why": 3}])
    with pytest.raises(HomeworkError, match="different rows for s1, under 'why'"):
        course(new_code)


def test_a_comment_that_a_spreadsheet_spoilt_is_not_sent(course, handout, tmp_path):
    work = sent("a_101_1_hw.ipynb", solved(handout, "s1"))
    course(work)
    type_in(tmp_path, "1,,#NAME?")
    with pytest.raises(HomeworkError, match="took it for a formula"):
        course(work)


def test_an_answer_in_comments_or_in_printed_output_is_shown(course, handout, master):
    notebook = solved(handout, "s1", "# It is a square.", why="")
    output = nbformat.v4.new_output("stream", text="The gap is 1.23")
    notebook.cells.append(nbformat.v4.new_code_cell("print(gap)", outputs=[output]))
    (student,), _ = course(sent("a_101_1_hw.ipynb", notebook))
    answers = student.written_answers(load_master(master))
    assert "The gap is 1.23" in answers["why"]["text"]
    assert answers[""]["text"].strip() == "# It is a square."


def test_prices_in_a_comment_are_not_a_formula():
    comment = "Between $5 & $6, and $x^2$."
    assert "Between $5 &amp; $6" in safe_html.markdown(comment)
    assert safe_html.markdown(comment).count("<math") == 1
    assert safe_html.for_notebook(comment).count("$") == len("$$")


def test_stars_in_typed_algebra_are_not_emphasis():
    shown = safe_html.markdown("*So* n*(a)*(b) is x**2 + y**2, **twice**.")
    assert "<em>So</em> n*(a)*(b) is x**2 + y**2, <strong>twice</strong>." in shown


def test_a_note_to_the_marker_is_in_the_summary(course, handout, master, tmp_path):
    notebook = solved(handout, "s1")
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell("I have an extension."))
    group, _ = course(sent("a_101_1_hw.ipynb", notebook))
    reports.write_pages(tmp_path, load_master(master), group, [])
    assert "I have an extension." in (tmp_path / "summary.html").read_text()


def test_a_partial_sort_is_noticed_when_a_spreadsheet_has_rounded_ids(course, handout, tmp_path):
    rounded = "6.01122E+15"
    work = [sent(f"x_10{n}_1_hw.ipynb", solved(handout, f"s{n}")) for n in (1, 2)]
    course(*work)
    rewrite(tmp_path, lambda rows: [r | {"student": rounded, "why": n} for n, r in enumerate(rows)])
    assert [student.written["why"] for student in course(*work)[0]] == [0, 1]
    sort_all_but_files(tmp_path)
    with pytest.raises(HomeworkError, match="only some columns were sorted"):
        course(*work)


LONG_IDS = ["6011220000000013", "6011220000000014"]


def sort_all_but_files(folder):
    typed = read_csv(folder / "written.csv")
    unsorted = [{"file": row["file"], "version": row["version"]} for row in typed]
    rewrite(folder, lambda _: [a | b for a, b in zip(typed[::-1], unsorted, strict=True)])


def test_a_long_id_is_written_so_that_no_spreadsheet_rounds_it(course, handout, tmp_path):
    work = [sent(f"{n}.ipynb", solved(handout, typed)) for n, typed in enumerate(LONG_IDS)]
    course(*work, with_roster=False)
    rewrite(tmp_path, lambda rows: [row | {"why": n} for n, row in enumerate(rows)])
    assert [s.written["why"] for s in course(*work, with_roster=False)[0]] == [0, 1]
    shown = [row["student"] for row in read_csv(tmp_path / "written.csv")]
    assert shown == [f"ID {typed}" for typed in LONG_IDS]
    sort_all_but_files(tmp_path)
    with pytest.raises(HomeworkError, match="only some columns were sorted"):
        course(*work, with_roster=False)


@pytest.mark.parametrize("rounded", ["6.01122E+15", "6,01122E+15", "6E+15", "6011220000000010"])
@pytest.mark.parametrize("with_roster", [False, True], ids=["no names", "namesakes"])
def test_a_mark_with_a_rounded_id_and_no_name_to_go_by_stops_the_run(
    course, handout, tmp_path, rounded, with_roster
):
    sheet = CANVAS.replace("B,", "A,").replace("s1", LONG_IDS[0]).replace("s2", LONG_IDS[1])
    work = [sent(f"a_10{n}_1_h.ipynb", solved(handout, s)) for n, s in enumerate(LONG_IDS, 1)]
    options = {"sheet": sheet, "with_roster": with_roster}
    course(*work, **options)
    rewrite(tmp_path, lambda rows: [r | {"student": rounded, "why": n} for n, r in enumerate(rows)])
    with pytest.raises(HomeworkError, match="has rounded the ID.*a_101_1_h.ipynb"):
        course(*work, **options)
    rewrite(tmp_path, lambda rows: [row | {"student": ""} for row in rows])
    assert [student.written["why"] for student in course(*work, **options)[0]] == [0, 1]
