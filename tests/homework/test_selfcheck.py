import dataclasses
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from homework_kit import MIDDLE, SLOPE, SQUARES, cell, run_handout

from olscourse.homework.selfchecks.answers import collect
from olscourse.homework.selfchecks.numbers import flatten
from olscourse.homework.selfchecks.questions import Question
from olscourse.homework.selfchecks.samples import sample_number_of
from olscourse.homework.selfchecks.sections import describe_section, section_address
from olscourse.homework.selfchecks.verdicts import judge


@pytest.fixture
def check(handout):
    set_up = cell(nbformat.read(handout, 4), "set-up").source

    def check(name, source):
        return run_handout(f"STUDENT_ID = 's1'\n{set_up}\n{source}\nhw.check({name!r})")

    return check


RIGHT = "np.cov(x, y)[0, 1] / np.var(x, ddof=1)"


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (RIGHT, "✓ slope: right."),
        (f"np.array([[{RIGHT}]])", "✓ slope: right."),
        ("np.cov(x, y)[0, 1] / np.var(y, ddof=1)", "You regressed x on y."),
        (f"-{RIGHT}", "signs"),
        (f"round({RIGHT}, 2)", "rounded"),
        ("0.7", "same result whatever it is given"),
        ("(x - x.mean()) * y / np.var(x)", "should be one number, but it is 7 numbers"),
        ("np.ones((7, 2)) * y", "Did you mean the matrix product"),
        ("np.nan", "nan or infinity"),
        ("'steep'", "of type str"),
        ("undefined", "NameError"),
        ("None", "not answered yet"),
        ("np.polyfit(x, y, 1)[0]", "hands the work to `polyfit`"),
        ("__import__('olslib').simple.by_moments(x, y).slope", "hands the work to `olslib`"),
        ("np.linalg.lstsq(np.c_[x, x**0], y)[0][0]", "hands the work to `lstsq`"),
        ("x[0]", 'See chapter 2, "Slope".'),
    ],
)
def test_a_function_is_told_what_went_wrong(check, body, said):
    assert said in check("slope", f"def slope(x, y): return {body}")


@pytest.mark.parametrize(
    ("heading", "slug"),
    [("The Frisch–Waugh–Lovell theorem", "the-frischwaughlovell-theorem"), ("Why a/b?", "why-ab")],
)
def test_a_section_is_quoted_as_printed_and_linked_by_its_slug(heading, slug):
    section = section_address(f"08-controls#{heading}", "https://b.example/ols/")
    link = f"https://b.example/ols/chapters/08-controls.html#{slug}"
    assert describe_section(section) == (f'chapter 8, "{heading}"', link)


def test_a_students_own_helper_may_share_a_solvers_name(check):
    source = f"def lstsq(x, y): return {RIGHT}\ndef slope(x, y): x[:] += 1; return lstsq(x, y)"
    assert "✓" in check("slope", source)


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (MIDDLE, "✓"),
        ("middle = float(f'{np.median(heights):.4g}')", "✓"),
        ("middle = 1.002 * np.median(heights)", "not the value for your sample"),
        ("middle = round(np.median(heights), 1)", "Nearly right, but rounded too far"),
        ("middle = round(np.median(heights), 2) + 0.02", "not the value for your sample"),
        ("middle = heights.mean()", "That is the mean."),
        (f"{MIDDLE}\nSTUDENT_ID = 's2'", "STUDENT_ID has changed"),
    ],
)
def test_a_value(check, source, said):
    assert said in check("middle", source)


@pytest.mark.parametrize(
    ("tex", "said"),
    [
        (r"\sum_i x_i (x_i - \bar{x})", ["✓"]),
        (r"\sum_i x_i^2 - \bar{x}^2", ["✗", "An n is missing."]),
        ("S_{xx}", ["✗", "may not use `S_xx`"]),
        (r"\frac{1}{", ["✗"]),
        ("9^{9^{9^9}}", ["✗"]),
        ("S_{xx} = \\sum_i x_i^2\n= \\sum_i x_i^2 - n \\bar{x}^2", ["✓", "ine 1"]),
        ("S_{xx} = S_{xx} + 0\n= \\sum_i x_i^2", ["✗", "ine 2"]),
    ],
)
def test_a_formula(check, tex, said):
    printed = check("squares", f"squares = {tex!r}")
    assert all(words in printed for words in said), printed


def both_keys(value, tolerance=5e-4):
    question = Question("a", "value", tolerance=tolerance, answer=lambda: value)
    return question.practice_key(), question.key(0)


@pytest.mark.parametrize("tolerance", [5e-4, 5e-7])
def test_self_check_and_mark_draw_the_same_line_wherever_the_bins_fall(tolerance):
    for value in np.random.default_rng(0).normal(size=200) * 100:
        keys = both_keys(value, tolerance)
        for error, allowed in [(0.98, [0]), (-0.98, [0]), (1.5, [0, None]), (2.02, [None])]:
            practice, true = (k.match([flatten(value * (1 + error * tolerance))], 0) for k in keys)
            assert practice == true and true in allowed


def test_neighbouring_ids_get_different_samples_and_spelling_does_not_matter():
    assert len({sample_number_of(f"s{number}") for number in range(20270000, 20270900)}) == 900
    assert sample_number_of(" AB12 ") == sample_number_of("ab12")
    assert sample_number_of("00123") == sample_number_of(123)


def test_self_checks_need_no_grading_tool(handout):
    extras = ["nbformat", "nbclient", "jinja2", "psutil", "yaml", "IPython", "math_core", "bs4"]
    script = [
        f"import sys; sys.modules.update(dict.fromkeys({extras}))",
        "STUDENT_ID = 's1'",
        cell(nbformat.read(handout, 4), "set-up").source,
        *(SLOPE, MIDDLE, SQUARES),
        "hw.check('slope'); hw.check('middle'); hw.check('squares')",
    ]
    done = subprocess.run(
        [sys.executable, "-X", "utf8"], input="\n".join(script).encode(), capture_output=True
    )
    assert done.stdout.decode().count("✓") == 3, done.stderr


@pytest.mark.parametrize("size", [2, 6, 20])
def test_every_number_counts(size):
    right = np.linspace(9, 11, size)
    for key in both_keys(right):
        assert key.match([flatten(right * 1.0004)], 0) == 0
        assert key.match([flatten(right[:-1])], 0) is None
        for position in range(size):
            assert key.match([flatten(right + 0.02 * np.eye(size)[position])], 0) is None


@pytest.mark.parametrize(
    ("right", "given", "said"),
    [
        ((0.031416, 1234.5), (0.0314, 1234.5), None),
        ((0.031446, 1234.5), (0.0314, 1234.5), "Give at least 4 significant digits"),
        ((0.031446, 1234.5), (0.03, 1200), "Nearly right"),
        ((0.031446, 1234.5), (0.031446, 999), "first number looks right. Look again at the second"),
        ((1.5, 2.5, 3.5), (9, 2.5, 3.5), "The second and third numbers look right"),
        ((1.5, 2.5), (2.5, 1.5), "order"),
        (123.4, 100, "not the value"),
        (0.3, 0, "not the value"),
    ],
)
def test_self_check_and_mark_give_the_same_hint(right, given, said):
    practice, true = (judge(key, collect(given, "value"), 0) for key in both_keys(right))
    assert practice == true
    assert said in true.message if said else true.right


@pytest.mark.parametrize(
    ("outcome", "answers"),
    [
        ("right", ["b", "B", " (b) ", "b.", ["b"], "b) it is divided", "(B) - a month"]),
        ("mistake", ["a"]),
        ("wrong", ["c", "ab", "b, c", "a or b", ["a", "b"], {"b", "c"}, "abcd"]),
        ("unusable", ["not b", 2, 98, "b) or maybe c", "b) if not, a", "b) no, a) is better"]),
        ("blank", ["", ..., []]),
    ],
)
def test_a_choice_is_one_letter(outcome, answers):
    question = Question("a", "choice", answer="b", mistakes={"The other way.": "a"})
    for key in (question.practice_key(), question.key(0)):
        assert {judge(key, collect(given, "choice"), 0).outcome for given in answers} == {outcome}


def test_a_number_that_matches_a_short_fingerprint_by_chance_is_not_right():
    practice, true = both_keys(3.0)
    short = dataclasses.replace(practice, fingerprints=[practice.fingerprints[0][:1]], singles=[])
    lucky = next([flatten(v)] for v in range(4, 999) if short.match([flatten(v)], 0) == 0)
    assert true.match(lucky, 0) is None
    assert dataclasses.replace(short, singles=practice.singles).match(lucky, 0) is None
