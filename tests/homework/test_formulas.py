"""The answer is found in a derivation, however it is typed and whatever surrounds it."""

import re
from pathlib import Path

import pytest
from support import ROOT

from olscourse.homework.marking.master import load_master
from olscourse.homework.selfchecks import derivations
from olscourse.homework.selfchecks.verdicts import judge
from olscourse.steps.evaluating.data_set import Budget

TYPED = re.findall(
    r"(?ms)^== (\w+) (\w+)\n(.*?)(?=^== |\Z)",
    Path(__file__).with_name("typed_formulas.txt").read_text("utf-8"),
)


@pytest.fixture(scope="module")
def keys():
    masters = map(load_master, (ROOT / "homework").glob("*.ipynb"))
    questions = [q for master in masters for q in master.questions.values() if q.kind == "formula"]
    return {q.name: (q.key(0), q.practice_key()) for q in questions}


@pytest.mark.parametrize(("name", "label", "text"), TYPED, ids=[each[0] for each in TYPED])
def test_a_typed_answer(keys, name, label, text):
    mark, self_check = (judge(key, {"tex": text}, 0) for key in keys[name])
    assert mark == self_check
    is_flagged = bool(mark.doubt) or mark.outcome == "unusable"
    assert mark.right == (label in ("right", "review")), mark
    assert is_flagged == (label in ("doubt", "unsure", "review")), mark
    assert mark.typed == text
    assert not re.search(r"\\[A-Za-z]|[_^]\{", mark.message + mark.remark)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("wrong_centre", "sum (x_i - p)(y_i - m)\n= Sxy - p m\n= Sxy + n (xbar - p)(ybar - m)"),
        ("mothers_share", "b1tilde = (n a - n m c)/(n^2 - n^2 m^2)\n= (a - m c)/(1 - m^2)"),
    ],
)
def test_a_false_line_is_named_and_costs_nothing(keys, name, text):
    verdict = judge(keys[name][0], {"tex": text}, 0)
    assert verdict.right
    assert verdict.remark.startswith("Line 2 is false")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ols_limit", r"\beta_1^* = Cov(x, y) / Var(x) = (d \gamma_1 + s \beta_1) / (d + s)"),
        ("entered_twice", "\\tilde{e}_1 = e_1 - h_1 \\tilde{e}_1\n\\tilde{e}_1 = e_1 / (1 + h_1)"),
        ("her_intercept", "2 g beta0hat/2 + g/2beta1hat = g beta0hat + 0,5 g beta1hat"),
        ("polished_fit", "new R^2 = R^2/(R^2 + t^2(1-R^2))"),
        ("nurses_score", "2S_{yy}(1-r)\nr = 1 gives 0 and r = 0 gives 2S_{yy}"),
        (
            "mothers_share",
            "b1tilde + m b2tilde = a\nm b1tilde + b2tilde = c\nb1tilde = (a - m c)/(1 - m^2)",
        ),
    ],
)
def test_true_working_draws_no_remark(keys, name, text):
    verdict = judge(keys[name][0], {"tex": text}, 0)
    assert (verdict.right, verdict.remark) == (True, "")


def test_missing_hats_are_named(keys):
    verdict = judge(keys["her_intercept"][0], {"tex": r"g(\beta_0 + \beta_1/2)"}, 0)
    assert not verdict.right
    assert "with its hat" in verdict.message
    verdict = judge(keys["her_intercept"][0], {"tex": r"g \bar{y} + \hat{\beta}_1"}, 0)
    assert "may not use" in verdict.message and "with its hat" not in verdict.message


def test_letters_defined_in_a_long_ladder_stay_small(keys):
    ladder = "".join(f"q_{{{at + 1}}} = q_{{{at}}} q_{{{at}}} + p\n" for at in range(1, 60))
    verdict = judge(keys["wrong_centre"][0], {"tex": f"q_{{1}} = p m\n{ladder}"}, 0)
    assert not verdict.right


def test_redefining_a_symbol_earns_nothing(keys):
    text = "Let S_{xy} = \\sum_i (x_i - p)(y_i - m).\n\\sum_i (x_i - p)(y_i - m) = S_{xy}"
    assert not judge(keys["wrong_centre"][0], {"tex": text}, 0).right


def test_the_expressions_of_an_answer_share_one_limit(keys, monkeypatch):
    monkeypatch.setattr(derivations, "Budget", lambda: Budget(5000))
    guesses = [rf"\sum_i (x_i + {number})^2" for number in range(100)]
    one, many = (
        judge(keys["pinned_slope"][0], {"tex": " or ".join(g)}, 0) for g in (guesses[:1], guesses)
    )
    assert one.outcome == "wrong"
    assert "too much arithmetic" in many.message
