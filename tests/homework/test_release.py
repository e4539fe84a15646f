import json
import os
import subprocess
import sys
import zipfile

import nbformat
import pytest
from homework_kit import cell, read_csv, save, small_master, solved
from support import ROOT, program

from olscourse.homework.marking.master import load_master, role
from olscourse.homework.marking.submission import Cell
from olscourse.homework.marking.written_answers import find_written_answers
from olscourse.homework.release import command, release


def test_the_handout_holds_no_solution_test_or_output(tmp_path):
    notebook = small_master()
    cell(notebook, "slope").outputs = [nbformat.v4.new_output("stream", text="stored secret")]
    cell(notebook, "why").attachments = {"proof.png": {"image/png": "c2VjcmV0"}}
    master = save(notebook, tmp_path / "m.ipynb")
    text = release(master, tmp_path / "out", book_url="https://b.example/ols").read_text()
    for secret in ("secret", "c2VjcmV0", "np.cov", "polyfit", "median", "BEGIN", "sum_i"):
        assert secret not in text
    assert "https://b.example/ols/chapters/02-moments.html#a" in text
    nbformat.validate(json.loads(text))


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("slope-answer", "### BEGIN SOLUTION", "### BEGIN SOLUTON", "misspelt"),
        ("slope-answer", "SOLUTION", "SOLTUION", "misspelt"),
        ("slope-answer", "### END SOLUTION", "# end solution", "misspelt"),
        ("slope-answer", "### END SOLUTION", "", "unbalanced"),
        ("slope-answer", "### END", "### BEGIN", "unbalanced"),
        ("slope-answer", "SOLUTION", "ANSWER", "unbalanced"),
        ("slope", "HIDDEN TESTS", "HIDDEN TEST", "misspelt"),
        ("slope", "### END HIDDEN TESTS", "### END SOLUTION", "unbalanced"),
        ("why", "<!-- BEGIN SOLUTION -->", "", "unbalanced"),
        ("set-up", "size=9)", "size=9)\n### BEGIN SOLUTION\n### END SOLUTION", "out of place"),
        ("why-question", "?", "?\n=== BEGIN MARK SCHEME ===", "misspelt"),
        ("slope", "np.polyfit(x, y, 1)[0]", "slope(x, y)", "sees only the set-up cell"),
        ("slope", "np.polyfit(y, x, 1)", "np.polyfit(x, y, 1)", "is not recognised"),
        ("slope", 'function("slope"', 'function("slop"', "named 'slope'"),
        ("squares", 'answer=r"', 'answer=r"{', "cannot be worked out"),
        ("middle-answer", "np.median", "np.mean", "middle: That is the mean."),
        ("squares", "x_i, n,", "n,", "may not use `x_i`"),
    ],
)
def test_a_faulty_master_is_refused(tmp_path, capsys, name, old, new, said):
    notebook = small_master()
    cell(notebook, name).source = cell(notebook, name).source.replace(old, new)
    master = save(notebook, tmp_path / "m.ipynb")
    assert command.main([str(master), "--out", str(tmp_path / "out")]) == 1
    assert said in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_an_author_is_told_of_each_sample_on_which_a_mistake_passes(tmp_path, caplog):
    notebook = small_master()
    cell(notebook, "middle").source = """### BEGIN HIDDEN TESTS
def draw(rng): return rng.uniform(1, 2)
special = draw(np.random.default_rng([900, __import__("zlib").crc32(b"draw")]))
hw.value("middle", inputs=draw, answer=lambda x: x, section="02-moments",
         mistakes={"Twice.": lambda x: x if x == special else 2 * x})
### END HIDDEN TESTS
hw.check("middle")"""
    release(save(notebook, tmp_path / "m.ipynb"), tmp_path / "out")
    assert "middle: the mistake 'Twice.' earns the marks on 1 of 997 samples (900)" in caplog.text


def test_parts_have_their_numbers():
    master = load_master(ROOT / "homework" / "01-lines-and-moments.ipynb")
    assert master.questions["wrong_centre"].number == "2b"
    assert next(iter(master.written.values())).number == "2d"


def test_a_master_is_never_overwritten(master, capsys):
    before = master.read_bytes()
    assert command.main([str(master), "--out", str(master.parent)]) == 1
    assert "would be lost" in capsys.readouterr().err
    assert master.read_bytes() == before


def test_an_answer_is_found_at_the_foot_of_a_question_whose_link_became_text(tmp_path):
    notebook = small_master()
    at = notebook.cells.index(cell(notebook, "why")) - 1
    notebook.cells[at].source = "By [chapter 2](../chapters/02-moments.ipynb), why?"
    master = save(notebook, tmp_path / "m.ipynb")
    sent = nbformat.read(release(master, tmp_path / "out"), as_version=4)
    sent.cells[at].source += "\nMine."
    cells = [Cell(c.cell_type == "code", c.source, (), ()) for c in sent.cells]
    answers = find_written_answers([cells], load_master(master))
    assert [answer["text"].strip() for answer in answers.values()] == ["Mine.", ""]


def test_with_no_site_a_link_to_a_chapter_is_left_as_text(tmp_path):
    text = release(save(small_master(), tmp_path / "m.ipynb"), tmp_path / "out").read_text()
    assert "../chapters/" in str(small_master()) and "../chapters/" not in text


@pytest.mark.skipif(os.name != "posix", reason="Gradescope runs Linux")
@pytest.mark.parametrize(
    ("options", "shown"), [([], "visible"), (["--no-checks"], "after_published")]
)
def test_the_autograder_marks_in_gradescopes_layout(master, handout, tmp_path, options, shown):
    assert command.main([str(master), "--out", str(tmp_path), "--gradescope", *options]) == 0
    root = tmp_path / "autograder"
    with zipfile.ZipFile(tmp_path / "small-autograder.zip") as archive:
        archive.extractall(root / "source")
        assert all(entry.external_attr >> 16 & 0o004 for entry in archive.infolist())
    subprocess.run([program("bash"), "-n", root / "source" / "setup.sh"], check=True)
    needs = (root / "source" / "requirements.txt").read_text()
    assert {"--constraint", "ipython"} <= set(needs.split()) and "numpy" in needs
    assert "olslib" not in needs and "nbgrader" not in needs
    assert "ipython==" in (root / "source" / "constraints.txt").read_text()
    (root / "source" / "run_autograder").rename(root / "run_autograder")
    (root / "results").mkdir()
    # In place of setup.sh's environment: this Python, with the zip's own copy of the package.
    python = root / "venv" / "bin" / "python"
    python.parent.mkdir(parents=True)
    packages = root / "source" / "packages"
    python.write_text(f'#!/bin/sh\nPYTHONPATH="{packages}" exec "{sys.executable}" "$@"\n')
    python.chmod(0o755)

    def results():
        subprocess.run([program("bash"), root / "run_autograder", "--same-account"], check=True)
        return json.loads((root / "results" / "results.json").read_text())

    sent = save(solved(handout, "s1", middle="middle = heights.mean()"), root / "submission" / "a")
    tests = results()["tests"]
    assert [(t["name"], t["score"], t["max_score"], t["visibility"]) for t in tests] == [
        ("slope", 4, 4, shown),
        ("middle", 0, 2, shown),
        ("squares", 1, 1, shown),
    ]
    assert "That is the mean." in tests[1]["output"]
    save(solved(handout, "s1", "middle = 1"), sent)
    flagged = results()
    assert flagged["output"] == "STUDENT_ID: s1" and flagged["tests"][-1]["visibility"] == shown
    assert "the one that counts is right" in flagged["tests"][-1]["output"]
    sent.write_text("not a notebook")
    assert "NEEDS ATTENTION" in results()["output"]


def test_real_nbgrader_takes_a_master_as_it_is(tmp_path):
    pytest.importorskip("nbgrader")
    path = ROOT / "homework" / "01-lines-and-moments.ipynb"
    master = load_master(path)
    save(master.notebook, tmp_path / "source" / "ps" / path.name)

    def nbgrader(*arguments):
        command = [sys.executable, "-m", "nbgrader", *arguments]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    nbgrader("generate_assignment", "ps")
    notebook = nbformat.read(tmp_path / "release" / "ps" / path.name, 4)
    assert "Rubric" not in json.dumps(notebook) and "mistakes=" not in json.dumps(notebook)
    for copy, original in zip(notebook.cells, master.notebook.cells, strict=True):
        copy.source = original.source if role(copy) == "answer" else copy.source
        copy.source = copy.source.replace('ID = "..."', 'ID = "s1"')
    cell(notebook, "gauges-answer").source = "def gauges(x, y, b0, b1): return 0, 0"
    save(notebook, tmp_path / "submitted" / "s1" / "ps" / path.name)
    nbgrader("autograde", "ps")
    nbgrader("export")
    (row,) = read_csv(tmp_path / "grades.csv")
    assert float(row["score"]) == master.auto_max - master.points["gauges"]
    assert float(row["max_score"]) == master.total


def test_a_master_for_nbgrader_gains_self_checks_and_keeps_its_tests(master, tmp_path):
    assert command.main([str(master), "--out", str(tmp_path), "--nbgrader"]) == 0
    prepared = nbformat.read(tmp_path / master.name, 4)
    assert 'key="' in cell(prepared, "set-up").source
    for name in ("slope", "slope-answer", "why"):
        assert cell(prepared, name).source == cell(small_master(), name).source


@pytest.mark.parametrize("address", ["olslib", "https://example.edu/olslib.whl"])
def test_an_address_that_pip_cannot_install_from_is_refused(master, tmp_path, address):
    with pytest.raises(SystemExit):
        command.main([str(master), "--out", str(tmp_path / "out"), "--install-from", address])
    assert not (tmp_path / "out").exists()
