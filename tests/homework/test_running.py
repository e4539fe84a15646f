"""Which version of an answer counts, and that a notebook's mark does not depend on the run."""

import json
import subprocess
import sys

import psutil
import pytest
from homework_kit import MIDDLE, SLOPE, cell, need_bubblewrap, run_grade, save, solved
from nbformat import v4

from olscourse.homework.marking import cache, gradescope, submission
from olscourse.homework.marking.marks import mark
from olscourse.homework.marking.master import load_master
from olscourse.homework.marking.running import installation
from olscourse.homework.marking.running.sandbox import Sandbox
from olscourse.homework.marking.sent_files import SentFile

CHECK = 'hw.check("middle")'
MEAN = "middle = heights.mean()"
FROM_MODULE = "import mine\nmiddle = mine.median(heights)"
GUESSES = [f"middle = {number}" for number in range(100, 121)]


def cells_of(notebook):
    return submission.read(SentFile("a", lambda: json.dumps(notebook).encode()))


@pytest.fixture(scope="module")
def marks_of(master):
    need_bubblewrap()
    loaded = load_master(master)
    return lambda notebook, **limits: mark(loaded, cells_of(notebook), "s1", Sandbox(**limits))


def with_cells(handout, sources):
    """Right work, but with these cells at the end in place of the part `middle` and its check."""
    notebook = solved(handout, "s1", middle="")
    notebook.cells.remove(cell(notebook, "middle"))
    notebook.cells += map(v4.new_code_cell, sources)
    return notebook


@pytest.mark.parametrize(
    ("sources", "right", "flag"),
    [
        ([MEAN, CHECK, MIDDLE, CHECK], True, "2 versions"),
        ([MIDDLE, CHECK, "middle = 5"], True, "2 versions"),
        ([f"{MIDDLE}\n{CHECK}\nmiddle = 5"], True, "2 versions"),
        (["middle = 1", MIDDLE, "middle = 3", CHECK], False, "3 versions"),
        ([MEAN, CHECK, MIDDLE], False, "2 versions"),
        ([*GUESSES, MIDDLE, CHECK], True, "22 versions"),
        ([*GUESSES, MIDDLE], False, "22 versions"),
        ([MIDDLE, "middle = 5"], True, "2 versions"),
        (["middle = ...", CHECK, MIDDLE], True, ""),
        ([MIDDLE, CHECK, "middle = 'a word'", "middle = ...", CHECK], True, ""),
        ([f"middle = heights\n{MIDDLE}", "middle = float(middle)", CHECK], True, ""),
        (["middle = 1", MEAN, CHECK], False, ""),
        (["middle = pick(heights)", CHECK, "pick = choose", "choose = np.median"], True, ""),
        ([f"%%time\n{MIDDLE}\n{CHECK}", "said = !echo hi"], True, ""),
        ([f"import no_such_package\n!ls\n{MIDDLE}", CHECK], True, ""),
        (["heights *= 2", MIDDLE, CHECK], False, "changed the data in heights"),
        (["np = None", MIDDLE, CHECK], False, "its cell stopped"),
        (["middle = deleted_line", CHECK], False, "its cell stopped"),
    ],
)
def test_the_last_version_above_the_check_counts_or_else_the_first(
    marks_of, handout, sources, right, flag
):
    marks = marks_of(with_cells(handout, sources))
    assert marks.verdicts["middle"].right == right
    assert [flag in said for said in marks.flags] == ([True] if flag else [])


def test_a_cell_that_stops_gets_the_advice_that_a_student_would_see(marks_of, handout):
    marks = marks_of(with_cells(handout, ["middle = heights.mean()^2", CHECK]))
    assert "Type `**`" in marks.verdicts["middle"].message


def test_the_handout_states_the_rule(handout):
    assert "the last answer above its check counts" in solved(handout, "s1").cells[0].source


def test_a_later_use_of_a_helpers_name_costs_nothing(marks_of, handout):
    uses_helper = SLOPE.replace("np.cov", "helper")
    notebook = solved(handout, "s1", "helper = np.cov", slope=uses_helper)
    notebook.cells.append(v4.new_code_cell("helper = np.corrcoef"))
    marks = marks_of(notebook)
    assert marks.verdicts["slope"].right and not marks.flags


def test_a_tick_that_the_student_saw_is_not_overruled_in_silence(marks_of, handout):
    notebook = solved(handout, "s1", middle=MEAN)
    cell(notebook, "middle").outputs = [v4.new_output("stream", text="✓ middle: right.\n")]
    marks = marks_of(notebook)
    assert not marks.verdicts["middle"].right
    assert "middle passed its self-check" in marks.flags[0]


def test_random_draws_and_the_order_of_sets_repeat(marks_of, handout):
    draws = """\
import random
def slope(x, y):
    drawn = random.random(), np.random.rand(), np.random.default_rng().random(), hash("a"), x[0]
    raise ValueError(drawn, np.random.default_rng().random() != drawn[2])"""
    first, second = (marks_of(solved(handout, "s1", slope=draws)) for _ in range(2))
    assert first == second
    assert first.verdicts["slope"].message.endswith("True)")


def test_a_sleeping_statement_is_left_out(marks_of, handout):
    notebook = with_cells(handout, [f"import time\ntime.sleep(600)\n{MIDDLE}"])
    assert marks_of(notebook, seconds=1).verdicts["middle"].right


def test_a_statement_that_fills_the_memory_is_left_out(marks_of, handout):
    hog = "hoard = []\nwhile True: hoard.append(np.ones(10**6))"
    notebook = with_cells(handout, [hog, "middle = np.median(np.repeat(heights, 10**6))"])
    assert marks_of(notebook, memory_mb=gradescope.MEMORY_MB).verdicts["middle"].right


def test_waiting_for_a_busy_processor_does_not_count_as_time(marks_of, handout):
    """The answer needs half of its limit, and has under a quarter of one processor."""
    core = psutil.Process().cpu_affinity()[0] if sys.platform == "linux" else None
    work = f"""\
import os, time
os.sched_setaffinity(0, [{core}])
os.nice(3)
def slowly():
    start = time.process_time()
    while time.process_time() < start + 0.5:
        pass
    return np.median(heights)
middle = slowly()"""
    spin = f"import os\nos.sched_setaffinity(0, [{core}])\nwhile True: pass"
    rivals = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(3)]
    try:
        assert marks_of(with_cells(handout, [work]), seconds=1).verdicts["middle"].right
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


@pytest.mark.parametrize(("answers", "score"), [([MIDDLE, MEAN], 5), ([MEAN, MIDDLE, ""], 7)])
def test_of_several_notebooks_the_last_with_the_most_answers_counts(
    master, handout, tmp_path, answers, score
):
    for number, answer in enumerate(answers):
        save(solved(handout, "s1", middle=answer), tmp_path / "in" / f"a_101_{number}_hw.ipynb")
    (row,) = run_grade(master, tmp_path / "in", tmp_path / "out").rows
    assert row["file"] == "a_101_1_hw.ipynb"
    assert (row["status"], row["auto_score"]) == ("flagged", str(score))
    assert "'a_101_1_hw.ipynb' counts" in row["notes"] and f"earns {12 - score}" in row["notes"]
    assert "the most answers" in (tmp_path / "out" / "feedback" / "s1.html").read_text()


@pytest.mark.parametrize(
    "changed",
    ["packages/olscourse/steps/__init__.py", "packages/olslib/simple.py", "constraints.txt"],
)
def test_marks_are_kept_until_the_marker_changes(master, handout, tmp_path, monkeypatch, changed):
    runs = []
    monkeypatch.setattr(cache, "mark", lambda *_: runs.append(1) or cache.Marks({}, []))
    monkeypatch.setattr(cache, "marker_version", cache.marker_version.__wrapped__)
    arguments = load_master(master), cells_of(solved(handout, "s1")), "s1", Sandbox(), tmp_path
    cache.mark_with_cache(*arguments)
    cache.mark_with_cache(*arguments)
    assert len(runs) == 1

    files = installation.files()
    files[changed] += b"# mended"
    monkeypatch.setattr(installation, "files", lambda: files)
    cache.mark_with_cache(*arguments)
    assert len(runs) == 2


@pytest.mark.parametrize(
    ("sources", "right", "flag"),
    [
        ([f"%%capture\nimport google.colab\n{MIDDLE}"], True, ""),
        (["%%writefile mine.py\nfrom numpy import median", FROM_MODULE], True, ""),
        (["h = heights", "h.sorted()\nh = 2 * h", "middle = np.median(h)"], False, "went on past"),
        (["middle = f(heights)", "f = np.median", "f = np.mean"], False, "name from below"),
    ],
)
def test_what_works_in_a_notebook_earns_the_marks_or_a_flag(
    marks_of, handout, sources, right, flag
):
    marks = marks_of(with_cells(handout, sources))
    assert marks.verdicts["middle"].right == right
    assert [flag in said for said in marks.flags] == ([True] if flag else [])


@pytest.mark.parametrize("make", [v4.new_markdown_cell, v4.new_raw_cell])
def test_a_note_that_looks_like_code_changes_no_name(marks_of, handout, make):
    notebook = solved(handout, "s1")
    notebook.cells.insert(3, make("## My data\nheights = 9.1"))
    marks = marks_of(notebook)
    assert (marks.verdicts["middle"].right, marks.flags) == (True, [])


@pytest.mark.parametrize(("first", "last", "flags"), [(2, 1, 1), (1, 2, 0)])
def test_a_helper_that_is_mended_later_is_flagged_and_one_reused_is_not(
    marks_of, handout, first, last, flags
):
    function = "def slope(x, y): return unit * np.cov(x, y)[0, 1] / np.var(x, ddof=1)"
    notebook = solved(handout, "s1", f"unit = {first}", slope=function)
    notebook.cells.append(v4.new_code_cell(f"unit = {last}"))
    marks = marks_of(notebook)
    assert (marks.verdicts["slope"].right, len(marks.flags)) == (first == 1, flags)


@pytest.mark.parametrize(
    "line", ["import absent as lib", "from absent.fits import lib", "from absent import *"]
)
def test_a_failed_import_is_named_in_each_part_that_needs_it(marks_of, handout, line):
    slope, middle = "def slope(x, y): return lib.fit(x, y)", "m = lib.mid(heights)\nmiddle = m"
    marks = marks_of(solved(handout, "s1", line, slope=slope, middle=middle))
    for name in ("slope", "middle"):
        assert "No module named 'absent'" in marks.verdicts[name].message
        assert "NameError" not in marks.verdicts[name].message
        assert f"{name} needs a package that is not installed here" in marks.flags


def test_a_name_that_an_error_left_undefined_is_traced_to_it(marks_of, handout):
    marks = marks_of(with_cells(handout, ["half = heights^2", "middle = half[0]"]))
    assert "Type `**`" in marks.verdicts["middle"].message


@pytest.mark.parametrize(
    ("below", "right"),
    [
        (["def pick(h): return np.median(h)", "heights = None"], True),
        (["def pick(h): return np.median(h)", "def float(h): return 0"], True),
        (["def pick(h): return np.mean(h)", "def pick(h): return np.median(h)"], False),
    ],
)
def test_a_function_that_is_defined_once_may_be_used_above(marks_of, handout, below, right):
    above = ["m = 1", "m = pick(heights)\nmiddle = float(m)", CHECK]
    marks = marks_of(with_cells(handout, above + below))
    assert (marks.verdicts["middle"].right, bool(marks.flags)) == (right, not right)


@pytest.mark.parametrize(
    ("body", "flags"),
    [
        ("np.polyfit(x, y, 1)[0]", []),
        ("np.linalg.pinv(np.c_[x])[0] @ y", []),
        ("np.linalg.pinv(np.cov([x], ddof=1).reshape(1, 1))[0, 0] * np.cov(x, y)[0, 1]", [True]),
    ],
)
def test_a_library_is_flagged_only_if_it_may_have_done_no_more_than_help(
    marks_of, handout, body, flags
):
    marks = marks_of(solved(handout, "s1", slope=f"def slope(x, y): return {body}"))
    assert marks.verdicts["slope"].outcome == "used library"
    assert ["slope uses a library" in flag for flag in marks.flags] == flags


@pytest.mark.parametrize(
    ("first", "wrong"),
    [
        ("heights = np.sort(heights)", {"slope": "slope = lambda x, y: x @ y"}),
        ("1 / 0\nimport absent", {"squares": "squares = 'n'"}),
    ],
)
def test_a_trouble_that_cannot_have_cost_the_marks_is_not_flagged(marks_of, handout, first, wrong):
    marks = marks_of(solved(handout, "s1", first, **wrong))
    assert [name for name, verdict in marks.verdicts.items() if not verdict.right] == list(wrong)
    assert marks.flags == []
