"""From the example in docs/, which has no cell metadata, to a hand-out and its marks."""

import copy
import re

import nbformat
import pytest
from homework_kit import run_handout, save
from support import ROOT

from olscourse.homework.marking import submission
from olscourse.homework.marking.marks import MISPLACED, mark
from olscourse.homework.marking.master import load_master
from olscourse.homework.marking.running.sandbox import Sandbox
from olscourse.homework.marking.sent_files import SentFile
from olscourse.homework.release import command, release

EXAMPLE = ROOT / "docs" / "small-set.ipynb"
LEAK = "mean_price = price.mean()\n### BEGIN SOLUTION"
POINTS = {"mean_price": 1, "slope": 2, "squares": 2, "new_slope": 1}


def edited(folder, *changes):
    notebook = nbformat.read(EXAMPLE, 4)
    for old, new in changes:
        assert any(old in cell.source for cell in notebook.cells), old
        for cell in notebook.cells:
            cell.source = cell.source.replace(old, new)
    return save(notebook, folder / "edited.ipynb")


def filled_in(handout):
    solutions = {c.id: c.source for c in nbformat.read(EXAMPLE, 4).cells if "N SOLU" in c.source}
    notebook = nbformat.read(handout, 4)
    for cell in notebook.cells:
        cell.source = solutions.get(cell.id, cell.source)
    return notebook


def marks_of(notebook, master, folder):
    cells = submission.read(SentFile("s1.ipynb", save(notebook, folder / "s1.ipynb").read_bytes))
    return mark(load_master(master), cells, "s1", Sandbox(confined=False))


def test_the_example_needs_no_metadata(tmp_path):
    assert not any(cell.metadata for cell in nbformat.read(EXAMPLE, 4).cells)
    master = load_master(EXAMPLE)
    assert master.points == POINTS
    assert [(p.name, p.number, p.points) for p in master.written.values()] == [
        ("written_1e", "1e", 2)
    ]
    assert command.main([str(EXAMPLE), "--out", str(tmp_path)]) == 0
    notebook = filled_in(tmp_path / EXAMPLE.name)
    nbformat.validate(notebook)
    assert "at least four significant digits" in notebook.cells[0].source
    printed = run_handout("\n".join(c.source for c in notebook.cells if c.cell_type == "code"))
    assert re.findall(r"✓ (\w+)", printed) == list(POINTS)


def test_a_handout_without_checks_has_no_key_and_is_marked(tmp_path):
    assert command.main([str(EXAMPLE), "--out", str(tmp_path), "--no-checks"]) == 0
    text = (tmp_path / EXAMPLE.name).read_text()
    assert not re.search(r"key=|hw\.check|no intercept|polyfit", text)
    assert "four significant digits" in text
    marks = marks_of(filled_in(tmp_path / EXAMPLE.name), EXAMPLE, tmp_path)
    assert (marks.scores(load_master(EXAMPLE)), marks.flags) == (POINTS, [])


def test_a_tighter_tolerance_is_stated_in_its_question(tmp_path):
    master = edited(tmp_path, ("price.mean())", "price.mean(), tolerance=5e-7)"))
    cells = nbformat.read(release(master, tmp_path / "out"), 4).cells
    assert cells[4].source.endswith("`mean_price` must be right to 7 significant digits.")


def test_cells_copied_with_their_metadata_become_a_new_part(tmp_path):
    notebook = load_master(EXAMPLE).notebook
    for cell in copy.deepcopy([*notebook.cells[4:7], *notebook.cells[-2:]]):
        cell.id += "-copy"
        cell.source = cell.source.replace("mean_price", "again").replace("(1 point", "(5 points")
        cell.source = cell.source.replace("1e", "2b")
        notebook.cells.append(cell)
    master = load_master(save(notebook, tmp_path / "m.ipynb"))
    assert master.points == POINTS | {"again": 5}
    assert list(master.written) == ["written_1e", "written_2b"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (" (1 point)", "", "cell 7: the question above it must state its points"),
        ("# Given:", "#", "cells that start with `# Given`"),
        ("answer=lambda age, price: price.mean()", "answer=3.2", "answer must be a function"),
        ("inputs=draw_bicycles, answer", "inputs=price, answer", "inputs must be a function"),
        ('{"Does a month take off more than a year does?": "a"}', '{"a": "No."}', "each message"),
        ('answer="b"', 'answer="bc"', "one letter"),
        ('answer="b"', 'answer="d"', "'d' is not among the choices listed: a, b, c"),
        ('new_slope = "b"', 'new_slope = "c"', "do not earn full marks"),
        ('hw.check("slope")', "", "must end, after its hidden test, with hw.check"),
        ('### BEGIN SOLUTION\nnew_slope = "b"\n### END SOLUTION', 'new_slope = "b"', "handed it"),
        ("<!-- BEGIN SOLUTION -->", "", "out of place"),
        ("hw = Homework", 'STUDENT_ID = "..."\nhw = Homework', "a plain cell of its own"),
        ('hw.check("slope")', 'hw.value("x", answer=abs)\nhw.check("slope")', "handed it"),
        ("<!-- END SOLUTION -->", "<!-- END SOLUTION -->\n**Rubric:** all", "handed it"),
        ("lambda age, price: price.mean()", "lambda x, y: price.mean()", "its own arguments"),
        ("**1d**", "**1f** (2 points). Why?\n\n**1d**", "1f has points, but nothing marks it"),
        ("### BEGIN SOLUTION\nmean_price = price.mean()", LEAK, "hand-out earns the marks for 1a"),
        ('symbols=r"', 'symbols="', "with an r before it"),
        ('    "slope",', '    "slope", forbid="inv",', "forbid takes a list"),
    ],
)
def test_an_authors_slip_is_named(tmp_path, capsys, old, new, said):
    assert command.main([str(edited(tmp_path, (old, new))), "--out", str(tmp_path / "out")]) == 1
    assert said in capsys.readouterr().err


@pytest.mark.parametrize("checks", [True, False])
def test_work_on_another_edition_is_flagged_with_the_parts_that_changed(tmp_path, checks):
    sent = filled_in(release(EXAMPLE, tmp_path / "out", checks=checks))
    for cell in sent.cells:
        cell.source = cell.source.replace('new_slope = "b"', 'new_slope = "c"')
    assert marks_of(sent, EXAMPLE, tmp_path).flags == []
    changed = edited(
        tmp_path,
        ("the mean price", "the median price"),
        ("price.mean()", "np.median(price)"),
    )
    (flag,) = marks_of(sent, changed, tmp_path).flags
    assert "the wording or data of 1a is not as in the edition" in flag


def test_other_data_is_flagged_on_the_values_that_lose_marks(tmp_path):
    sent = filled_in(release(EXAMPLE, tmp_path / "out"))
    changed = edited(tmp_path, ("draw_bicycles", "draw_tricycles"))
    assert "the wording or data of 1a is not" in marks_of(sent, changed, tmp_path).flags[0]


def test_a_flag_calls_a_part_by_its_number(tmp_path):
    sent = filled_in(release(EXAMPLE, tmp_path / "out"))
    for cell in sent.cells:
        cell.source = cell.source.replace("return (dx @ y) / (dx @ dx)", "import os; os._exit(1)")
        cell.source = cell.source.replace('new_slope = "b"', 'new_slope = "the second"')
    assert marks_of(sent, EXAMPLE, tmp_path).flags == [
        "1b has no answer, because its cell stopped",
        "1d could not be read",
        "1b killed Python",
    ]


def test_a_changed_written_question_is_flagged_and_one_that_was_typed_into_is_not(tmp_path):
    sent = filled_in(release(EXAMPLE, tmp_path / "out"))
    sent.cells[-2].source = sent.cells[-2].source.replace("Why", "I think it bends. Why")
    marks = marks_of(sent, EXAMPLE, tmp_path)
    assert marks.flags == []
    assert "return (dx @ y) / (dx @ dx)" in marks.verdicts["slope"].typed
    (flag,) = marks_of(sent, edited(tmp_path, ("30 years old", "brand new")), tmp_path).flags
    assert "the wording or data of 1e is not" in flag


def test_a_later_mention_of_points_is_not_the_questions_worth(tmp_path):
    master = edited(tmp_path, ("the mean price", "the mean price of the plot (30 points)"))
    assert load_master(master).points == POINTS


@pytest.mark.parametrize("section", ["02-moments#nowhere", "02-nowhere"])
def test_a_section_that_the_book_lacks_is_named(tmp_path, caplog, section):
    (tmp_path / "chapters").symlink_to(ROOT / "chapters")
    release(edited(tmp_path / "homework"), tmp_path / "out")
    assert not caplog.text
    change = ("price: price.mean()", f'price: price.mean(), section="{section}"')
    release(edited(tmp_path / "homework", change), tmp_path / "out")
    assert f"mean_price: the book has no section '{section}'" in caplog.text


@pytest.mark.parametrize("answer", ["st.fmean(price)", "{'mean': total / len(price)}"])
def test_a_student_may_use_names_from_a_figures_cell(tmp_path, answer):
    notebook = nbformat.read(EXAMPLE, 4)
    for source in "import statistics as st\ntotal = sum(price)", "price *= 2":
        notebook.cells.insert(4, nbformat.v4.new_code_cell(source))
        notebook.cells[4].metadata.tags = ["hide-input"]
    master = save(notebook, tmp_path / "m.ipynb")
    for cell in notebook.cells:
        cell.source = cell.source.replace("= price.mean()", f"= {answer}")
    assert marks_of(notebook, master, tmp_path).verdicts["mean_price"].right


@pytest.mark.parametrize("checks", [True, False])
@pytest.mark.parametrize(
    ("beside", "typed", "in_new_cell", "part"),
    [
        ("mean_price = ...", "print(price.mean())", False, "mean_price"),
        ("mean_price = ...", "average = price.mean()", False, "mean_price"),
        ("**1c**", "$S_{xx} + n \\bar{x}^2$", True, "squares"),
        ("**1d**", "Answer: (b)", False, "new_slope"),
    ],
)
def test_work_beside_a_blank_part_is_flagged_and_shown(
    tmp_path, checks, beside, typed, in_new_cell, part
):
    sent = nbformat.read(release(EXAMPLE, tmp_path / "out", checks=checks), 4)
    assert marks_of(sent, EXAMPLE, tmp_path).flags == []
    at = next(at for at, cell in enumerate(sent.cells) if beside in cell.source)
    if in_new_cell:
        sent.cells.insert(at + 2, nbformat.v4.new_markdown_cell(typed))
    else:
        sent.cells[at].source += f"\n{typed}"
    for cell in sent.cells:
        cell.pop("id")
    marks = marks_of(sent, EXAMPLE, tmp_path)
    assert marks.flags == [f"{load_master(EXAMPLE).label(part)} {MISPLACED}"]
    assert marks.verdicts[part].typed.strip() == typed


def test_pass_is_not_work_beside_a_blank_part(tmp_path):
    sent = nbformat.read(release(EXAMPLE, tmp_path / "out"), 4)
    next(cell for cell in sent.cells if "mean_price = ..." in cell.source).source += "\npass"
    assert marks_of(sent, EXAMPLE, tmp_path).flags == []


@pytest.mark.parametrize(
    ("typed", "is_right", "is_flagged"),
    [
        (["mean_price = price.mean()\nmean_price = ..."], True, False),
        (["mean_price = price.sum()", "mean_price /= len(price)"], True, True),
        (["mean_price = price.mean()", "mean_price = 1"], False, True),
    ],
)
def test_with_no_checks_the_last_answer_under_the_question_counts(
    tmp_path, typed, is_right, is_flagged
):
    sent = filled_in(release(EXAMPLE, tmp_path / "out", checks=False))
    at = next(at for at, cell in enumerate(sent.cells) if "mean_price =" in cell.source)
    sent.cells[at : at + 1] = map(nbformat.v4.new_code_cell, typed)
    sent.cells.append(nbformat.v4.new_code_cell("mean_price = 'used again'"))
    marks = marks_of(sent, EXAMPLE, tmp_path)
    assert (marks.verdicts["mean_price"].right, bool(marks.flags)) == (is_right, is_flagged)


@pytest.mark.parametrize(("points", "is_named"), [(2, False), (3, True), (1, False)])
def test_a_rubric_that_does_not_add_up_is_named(tmp_path, caplog, points, is_named):
    """Its two lines of 1 point may be added, or be two ways to earn the one point."""
    release(edited(tmp_path, ("**1e** (2 points)", f"**1e** ({points} points)")), tmp_path / "out")
    assert (f"1e: the rubric adds up to 2 points, and not {points}" in caplog.text) == is_named


@pytest.mark.parametrize(
    ("deleted", "flags"), [(slice(-2, -1), 0), (slice(4, 5), 0), (slice(4, 7), 1)]
)
def test_a_deleted_question_is_another_edition_only_if_its_part_is_gone(tmp_path, deleted, flags):
    sent = filled_in(release(EXAMPLE, tmp_path / "out"))
    sent.cells[5].source = "mean_price = 0"
    del sent.cells[deleted]
    assert len(marks_of(sent, EXAMPLE, tmp_path).flags) == flags
