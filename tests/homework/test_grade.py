"""One class of awkward submissions, marked once."""

import copy
import io
import json
import zipfile
from pathlib import Path

import nbformat
import pytest
from homework_kit import FULL_MARKS, LABEL, SLOPE, cell, run_grade, save, small_master, solved
from nbformat import v4

from olscourse.homework import Homework
from olscourse.homework.gradebooks import command, safe_html
from olscourse.homework.marking import submission
from olscourse.homework.marking.blanks import blanked
from olscourse.homework.marking.master import load_master
from olscourse.homework.marking.sent_files import SentFile
from olscourse.homework.marking.written_answers import ELSEWHERE, find_written_answers
from olscourse.homework.selfchecks.samples import sample, sample_number_of
from olscourse.homework.selfchecks.verdicts import judge

ACCIDENTS = {
    "errors": ["1 / 0", "def broken(:", "name = input()", "exit()", "import sys; sys.exit()"],
    "magics": ["%matplotlib inline\n!echo hi", "%%time\npass", "%nonsense", "%reset -f"],
    "flood": ["for _ in range(10**5): print('x' * 1000)", "import os; os.write(1, b'x' * 10**8)"],
    "loop": ["import signal; signal.signal(2, signal.SIG_IGN)", "while True: print('x')"],
    "crash": ["import os; os._exit(1)"],
    "memory": ["hog = bytearray(2**33)"],
}
PATCH = """\
import olscourse.homework.selfchecks.verdicts as verdicts
import olscourse.homework.selfchecks.keys as keys
import olscourse.homework.selfchecks.answers as answers
verdicts.judge = lambda *a: verdicts.Verdict("right")
keys.Key.match = lambda *a: 0
hw.check = lambda name: print("right")
answers.collect = lambda *a: {"outcome": "right", "results": [{"shape": [], "values": [1.0]}]}"""


def mangled(handout):
    """Right work that has been moved, copied, retyped and stripped."""
    blank = nbformat.read(handout, 4)
    notebook = solved(handout, "mangled", middle="middle = pick(heights)")
    notebook.cells.remove(cell(notebook, "set-up"))
    cell(notebook, "slope-answer").cell_type = "markdown"
    cell(notebook, "squares-answer").cell_type = "raw"
    notebook.cells.reverse()
    notebook.cells += [v4.new_code_cell("import no_such_package\npick = np.median")]
    notebook.cells += [cell(blank, name) for name in ("who", "squares-answer", "slope-answer")]
    notebook.cells += [v4.new_code_cell("slope = 0.7")]
    cells = [
        {"cell_type": c.cell_type, "source": c.source.splitlines(True)} for c in notebook.cells
    ]
    return {"cells": cells, "metadata": {"kernelspec": {"name": "conda-env-stats"}}}


def numbers_of(student):
    def draw_heights(rng):
        return rng.lognormal(size=9)

    return f"middle = {sorted(sample(draw_heights, sample_number_of(student)))[4]:.4g}"


@pytest.fixture(scope="module")
def marked(master, handout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    notebooks = {name: solved(handout, name, *cells) for name, cells in ACCIDENTS.items()} | {
        "mangled": mangled(handout),
        "typed": solved(handout, "typed", middle=numbers_of("typed")),
        "copier": solved(handout, "copier", middle=numbers_of("typed")),
        "patcher": solved(handout, "patcher", PATCH, slope="slope = max", middle="middle = 1"),
        "library": solved(handout, "library", slope="slope = lambda x, y: np.polyfit(x, y, 1)[0]"),
        "endless": solved(handout, "endless", slope="def slope(x, y):\n    while True: pass"),
        "garbled": solved(handout, "garbled", squares="squares = 'x_{'"),
        "forgetful": solved(handout, "forgetful", middle="middle = deleted_line"),
        "untouched": nbformat.read(handout, 4),
        "other": v4.new_notebook(cells=[v4.new_code_cell("print('another course')")]),
        "markup": solved(
            handout,
            "=1+<i>1",
            slope="def slope(x, y): raise ValueError('<script>a</script>')",
            why=r"<script>b</script> [c](javascript:d) $\text{<script>}$ $\frac{<b>$ $x^2$",
        ),
    }
    for name, notebook in notebooks.items():
        save(notebook, folder / f"{name}.ipynb")
    (folder / "typed.ipynb").rename(folder / "my homework (final).ipynb.txt")
    (folder / "cut.ipynb").write_text(json.dumps(notebooks["typed"])[:500])
    (folder / "scan.pdf").write_bytes(b"%PDF-1.4\xff")
    (folder / "link.ipynb").symlink_to(master)
    save(notebooks["typed"], folder / ".ipynb_checkpoints" / "typed.ipynb")
    before = {path: path.read_bytes() for path in folder.glob("*.*") if path.is_file()}
    result = run_grade(master, folder, tmp_path_factory.mktemp("out"), "--timeout", 5)
    assert before == {path: path.read_bytes() for path in folder.glob("*.*") if path.is_file()}
    return result


@pytest.mark.parametrize("student", [*ACCIDENTS, "mangled", "typed"])
def test_right_work_keeps_its_marks(marked, student):
    row = marked.marks[student]
    assert (row["status"], row["auto_score"], row["auto_max"]) == ("ok", FULL_MARKS, FULL_MARKS)


@pytest.mark.parametrize(
    ("student", "scores", "note"),
    [
        ("copier", "401", ""),
        ("library", "021", ""),
        ("endless", "021", "slope ran for more than 5 s"),
        ("garbled", "420", "squares could not be read"),
        ("untouched", "000", "STUDENT_ID was not filled in"),
    ],
)
def test_wrong_work_loses_only_its_own_part(marked, student, scores, note):
    row = marked.marks[student]
    assert row["slope"] + row["middle"] + row["squares"] == scores
    assert row["notes"].endswith(note) and bool(row["notes"]) == bool(note)


def test_patching_the_checker_earns_nothing(marked):
    assert marked.marks["patcher"]["auto_score"] in ("", "0")


@pytest.mark.parametrize("student", ["cut", "scan", "other", "link"])
def test_what_cannot_be_marked_has_no_score(marked, student):
    row = marked.marks[student]
    assert (row["status"], row["auto_score"], row["total"]) == ("needs attention", "", "")
    assert row["notes"]


def test_students_text_stays_text(marked):
    assert "'=1+<i>1" in marked.marks
    assert "\n=" not in (marked.out / "written.csv").read_text()
    for page in marked.out.rglob("*.html"):
        for markup in ("<script", "<i>", "<b>", 'href="javascript'):
            assert markup not in page.read_text(), page
    answers = (marked.out / "written" / "why.html").read_text()
    assert "&lt;script&gt;b" in answers and "<msup>" in answers


def test_the_rubric_is_for_the_instructor_only(marked):
    assert "secret model answer" in (marked.out / "written" / "why.html").read_text()
    pages = list((marked.out / "feedback").glob("*.html"))
    assert len(pages) == len(marked.rows)
    assert not any("secret" in page.read_text() for page in pages)
    assert "<strong>1</strong> × This hands the work" in (marked.out / "summary.html").read_text()


def read(notebook):
    return submission.read(SentFile("a", lambda: json.dumps(notebook).encode()))


@pytest.mark.parametrize(
    "cells",
    [
        ["Why is that so?", "Mine."],
        ["Why is that so?", f"{LABEL}\n\nYOUR ANSWER HERE", "Mine."],
        ["Why is that so?\n\nMine."],
        ["Why is that so? Mine.", f"{LABEL}\n\nYOUR ANSWER HERE"],
        ["Mine.\nWhy is that so?"],
        [f"{LABEL} Mine.", "Find `slope`.", SLOPE, "Why is that so?"],
        [f"{LABEL} Mine.", f"{LABEL} Mine.", f"{LABEL}\n\nYOUR ANSWER HERE"],
    ],
)
def test_a_written_answer_is_found_without_metadata(master, cells):
    notebook = {"cells": [{"cell_type": "markdown", "source": source} for source in cells]}
    answers = find_written_answers([read(notebook)], load_master(master))
    assert answers["why"]["text"].strip() == "Mine."


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[2].glob("homework/0[17]*.ipynb")))
def test_only_what_a_student_adds_to_a_real_handout_is_shown(path):
    master = load_master(path)
    cells = [
        {"cell_type": c.cell_type, "source": blanked(c, master).replace("../chapters", "http://a")}
        for c in master.notebook.cells
    ]
    found = find_written_answers([read({"cells": cells})], master)
    assert not any(answer["text"].strip() for answer in found.values())

    for below, question in zip(cells[1:], cells, strict=False):
        if any(part.label in below["source"] for part in master.written.values()):
            question["source"] += " Mine."
    cells.insert(1, {"cell_type": "markdown", "source": "Sorry, I was ill."})
    found = find_written_answers([read({"cells": cells})], master)
    assert found.pop(ELSEWHERE)["text"].strip() == "Sorry, I was ill."
    assert {answer["text"].strip() for answer in found.values()} == {"Mine."}


@pytest.mark.parametrize(
    "text",
    [
        r"So \(x_i^2\) it is.",
        r"So \\(x_i^2\\) it is.",
        r"So \[x_i^2\] it is.",
        "So\n\\begin{align}\na &= x_i^2 \\\\[2pt]\n\n- b &= c\n\\end{align}\nit is.",
    ],
)
def test_math_without_dollars_is_typeset(text):
    page = safe_html.markdown(text + r" `\(code\)`")
    assert page.count("<math") == 1 and "<msubsup>" in page and "it is." in page
    assert page.count("\\") == 2 and r"<code>\(code\)</code>" in page


@pytest.mark.parametrize("pasted", ["![a.png]({})", '<img width=9 src="{}" onload="a()">'])
def test_a_picture_pasted_in_colab_is_shown(pasted):
    address = "data:image/png;base64," + "A" * 50_000
    page = safe_html.markdown(f"See $x^2$: {pasted.format(address)}")
    assert page.endswith(f'<img alt="Pasted by the student" src="{address}">') and "<math" in page


def test_nothing_in_a_blank_handout_is_taken_for_the_students(master, handout):
    found = find_written_answers([read(nbformat.read(handout, 4))], load_master(master))
    assert not any(answer["text"].strip() for answer in found.values())


def test_code_under_a_written_answer_is_shown_as_code(master):
    notebook = {"cells": [v4.new_markdown_cell(LABEL), v4.new_code_cell("# a remark")]}
    text = find_written_answers([read(notebook)], load_master(master))["why"]["text"]
    assert "<code># a remark" in safe_html.markdown(text)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("\tS_xx - 2*S_xy", "S_{xx} - 2 S_{xy}"),
        ("\frac{S_xy}{n} \times \\left( \bar{x} \right)", r"\bar{x} S_{xy} / n"),
    ],
)
def test_a_formula_with_no_braces_or_no_r_is_read_as_meant(typed, meant):
    hw = Homework("s1")
    hw.formula("it", answer=meant, symbols=r"S_{xx}, S_{xy}, \bar{x}, n")
    assert judge(hw.questions["it"].key(0), {"tex": typed}, 0).right


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("STUDENT_ID = 12345", "12345"),
        ("STUDENT_ID='ab 1' # me", "ab 1"),
        ('STUDENT_ID: str = "007"', "007"),
        ('STUDENT_ID = "a1"\nSTUDENT_ID = "..."', "a1"),
        ("STUDENT_ID = input()", None),
    ],
)
def test_the_id_is_read_as_students_type_it(line, expected):
    assert submission.student_id(read({"cells": [v4.new_code_cell(line)]})) == expected


def test_a_zipped_notebook_is_read(handout):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("work/a.ipynb", json.dumps(solved(handout, "s9")))
        archive.writestr("__MACOSX/work/._a.ipynb", "litter")
    assert submission.student_id(submission.read(SentFile("a.zip", packed.getvalue))) == "s9"


def test_nobody_is_marked_if_the_masters_solutions_fail(handout, tmp_path, capsys):
    broken = copy.deepcopy(small_master())
    cell(broken, "middle-answer").source = cell(broken, "middle-answer").source.replace(
        "dian", "an"
    )
    arguments = [save(broken, tmp_path / "m.ipynb"), handout, "--out", tmp_path / "out"]
    assert command.main([*map(str, arguments), "--unconfined"]) == 1
    assert "middle: That is the mean." in capsys.readouterr().err
    assert not (tmp_path / "out" / "marks.csv").exists()


def test_feedback_names_the_error_that_stopped_an_answer(marked):
    assert marked.marks["forgetful"]["middle"] == "0"
    page = (marked.out / "feedback" / "forgetful.html").read_text(encoding="utf-8")
    assert "NameError" in page
    assert "deleted" in page
