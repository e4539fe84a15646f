"""Marks as an author writes them, and boxes as a reader in a notebook uses them."""

import re

import pytest
from nbformat import write
from nbformat.v4 import new_markdown_cell, new_notebook
from support import ROOT

from olscourse.steps import StepError
from olscourse.turns import your_turn
from olscourse.turns.command import fault_in, main
from olscourse.turns.lines import Line, lines_of
from olscourse.turns.marks import BadMark, find_boxes

CHAIN = r"""
$$
\begin{aligned}
(a + c)^2 &= a^2 + a c + c a + c^2 && \text{write out } (a + c)^2 \\
  &= a^2 + 2 a c + c^2 . && \text{collect}
\end{aligned}
\tag{1.1}
$$
"""
SOLVING = r"""
$$ \sum (y_i - \hat{\beta}_0 - \hat{\beta}_1 x_i) = 0 , \qquad \sum x_i e_i = 0 \tag{1.2} $$

<!-- your turn: solving
displays: 2
from: (1.2) line 1
why 1: split the sum
why 2: divide by $n$ -->

$$ n \bar{y} - n \hat{\beta}_0 - n \hat{\beta}_1 \bar{x} = 0 $$

and so

$$ \hat{\beta}_0 = \bar{y} - \hat{\beta}_1 \bar{x} . $$
"""


def box_of(*cells):
    (box,) = find_boxes(cells)
    return box


def test_a_chain_gives_its_ends_and_its_reasons():
    box = box_of("<!-- your turn: a square -->\n" + CHAIN)
    assert (box.start, box.goal) == (["(a + c)^2"], "(a + c)^2 = a^2 + 2 a c + c^2")
    assert box.reasons == ["write out $(a + c)^2$", "collect"]
    assert fault_in(box) is None


def test_solving_spans_displays_and_starts_from_a_numbered_line():
    box = box_of(SOLVING)
    assert box.start == [r"\sum (y_i - \hat{\beta}_0 - \hat{\beta}_1 x_i) = 0"]
    assert box.goal == r"\hat{\beta}_0 = \bar{y} - \hat{\beta}_1 \bar{x}"
    assert fault_in(box) is None


def test_a_broken_row_is_one_line_and_a_matrix_keeps_its_rows():
    matrix = r"\begin{bmatrix} a & b \\ c & d \end{bmatrix}"
    rows = rf"A &= {matrix} \\ &\quad + B && \text{{add}} \\ &= C"
    assert lines_of(rf"\begin{{aligned}}{rows}\end{{aligned}}") == [
        Line(f"A = {matrix} + B", "add"),
        Line("= C"),
    ]


def test_a_box_is_given_only_what_is_in_force():
    earlier = "<!-- steps: onward: any p_i -->\n<!-- steps: k := 3 -->\n$$ d_i = 2 p_i $$"
    exercise = "**Exercise 1.1.**\n\n$$ f = 3 $$"
    own = "<!-- steps: next: any q_i -->\n$$ 1 = 1 $$\n<!-- your turn: it\ngiven: any c -->" + CHAIN
    given = box_of(earlier, exercise, own).given.replace(" ", "").splitlines()
    assert given == ["anyp_i", "d_i:=2p_i", "anyc"]


@pytest.mark.parametrize(
    ("mark", "cause"),
    [
        ("", "needs a name"),
        ("it -->\n<!-- your turn: it", "a name of its own"),
        ("it\nstart: a", "cannot use `start: a`"),
        ("it\ndisplays: 2", "asks for 2 displays, and 1 follow"),
        ("it\ndisplays: two", "asks for two displays"),
        ("it\nlines: 1-3", "within its 2 lines"),
        ("it\nwhy 3: so", "`why 3` is about no line"),
        ("it\nfrom: (9.9)", "no display (9.9)"),
        ("it\ngoal: line 7", "there is no `line 7`"),
        ("it\ngoal: a^2", "two sides"),
        ("it\ngoal: a) = b", "never opened"),
        ("it -->\n\n## Next\n<!-- x", "a heading"),
        ("it -->\n$$ a = a + 0 $$\n<!-- x", "add `why 1: ...`"),
    ],
)
def test_a_bad_mark_names_its_cell_and_its_cause(mark, cause):
    with pytest.raises(BadMark, match=f"cell 2, .*{re.escape(cause)}"):
        find_boxes(["", f"<!-- your turn: {mark} -->\n{CHAIN}"])


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        (CHAIN, 0, "it: ok"),
        (CHAIN.replace("2 a c", "a c"), 1, "do not complete it"),
        (r"$$ (a + c)^2 = a^2 + 2 a c + c^2 && \text{expand} $$", 1, "no line between"),
        ("No display.", 1, "0 follow it"),
    ],
)
def test_the_command_reports_on_a_notebook(tmp_path, capsys, text, status, said):
    notebook = new_notebook(cells=[new_markdown_cell(f"<!-- your turn: it -->\n{text}")])
    write(notebook, tmp_path / "one.ipynb")
    assert main([str(tmp_path / "one.ipynb")]) == status
    assert said in capsys.readouterr().out


@pytest.fixture(scope="module")
def slope():
    return your_turn(str(ROOT / "chapters" / "02-moments.ipynb"), "the slope")


def test_a_reader_finds_a_chapters_boxes_by_its_number(monkeypatch, tmp_path):
    monkeypatch.chdir(ROOT / "chapters")
    assert "the slope" in your_turn(2)
    with pytest.raises(StepError, match="It has .*the slope"):
        your_turn(2, "slop")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(StepError, match="Download the chapter"):
        your_turn(2)


def test_another_route_in_another_notation_reaches_the_goal(slope):
    lines = """sum(x_i y_i) - b0 n xbar - b1 sum(x_i^2) = 0
    sum(x_i y_i) - n xbar ybar = b1 (sum(x_i^2) - n xbar^2)
    b1 = Sxy/Sxx"""
    assert slope.check(lines).goal == "reached"
    assert slope.check(lines.replace("- n xbar ybar", "+ n xbar ybar")).first_false.line == 2
    assert slope.check("b1 = Sxy/Sxx").goal == "stated"


@pytest.mark.parametrize(
    ("chapter", "name", "lines", "progress"),
    [
        (1, "deviations sum to zero", "sum x_i - sum xbar\n= n xbar - n xbar\n= 0", "reached"),
        (1, "deviations sum to zero", "n - n = 0", "not reached"),
        (2, "the slope", "1 = 1\nb1 = Sxy/Sxx", "stated"),
        (2, "the slope", "b1 = sum((y - ybar)(x - xbar)) / sum((x - xbar)^2)", "stated"),
        (2, "the slope through the origin", "Σxy = b Σx²\nb = Σxy / Σx²", "reached"),
        (3, "the derivative for the slope", "= Σ2(y-b0-b1x)(-x) = -2Σx(y-b0-b1x)", "reached"),
        (3, "the Hessian's determinant", "det H = 4nΣxᵢ² - 4(Σxᵢ)² = 4n Sxx", "reached"),
    ],
)
def test_what_counts_as_working(monkeypatch, chapter, name, lines, progress):
    monkeypatch.chdir(ROOT)
    assert your_turn(chapter, name).check(lines).goal == progress


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ("", "multiply the second condition"),
        ("b1 = Sxy/Sxx", "multiply the second condition"),
        ("sum(x_i (y_i - b0 - b1 x_i)) = 0", "substitute"),
        ("sum(x_i (y_i - (ybar - b1 xbar) - b1 x_i)) = 0\nb1 = 7 Sxx", "two minus signs"),
        ("sum(x_i (y_i - ybar)) = b1 sum(x_i (x_i - xbar))", "names both sums"),
        ("Sxy = b1 Sxx", "divide"),
    ],
)
def test_the_hint_follows_the_last_line_that_holds(slope, lines, reason):
    assert reason in slope.hint(lines)
    assert "$$" not in slope.hint(lines)
    assert "$$" in slope.hint(lines, line=True)
