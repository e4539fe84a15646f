"""The many ways of typing one thing are read as the usual way."""

import random

import pytest

from olscourse.steps import check
from olscourse.steps.working.typed.brackets import Habits
from olscourse.steps.working.typed.lines import read
from olscourse.steps.working.typed.rewriting import rewritten
from olscourse.steps.working.typed.typeset import show

TOTAL = r"\sum_i x_i = n \bar x"
# The usual spelling, and then others.
SPELLINGS = {
    TOTAL: [
        r"\Large \sum_{\forall i} x\_i &amp;= \color{red}{n} \space \bar x \quad (2.1a) \\[2ex]",
        r"\sum_{i=1} x_i = = n \xbar \cdots (1)",
        r"\sum_{i=1,\dots,n} x_i = n.\bar x (\#eq:total)",
        r"\sum_{}^{} x[i] = n * x.mean() // the total",
        r"(ii) \mathop \sum \limits_i {{x_i}} \stackrel{\text{def}}= n \bullet mean_x ✅",
        r"\begin{alignat}{2} \sum_i x_i &{}= n \bar x \;\; (3) \end{alignat}",
        "**Σ(i=1 to n) xᵢ = n x̄**",
        "∑ni=1xi ＝ n\u200bx¯ ・・・①",
        r"所以：\sum_i x_i = n \bar x。",
        r"Отсюда \sum_i x_i = n \bar x",
        r"d'où \sum_i x_i = n \bar x",
        r"\sum_i x_i = n \bar x (which is the total of $x$)",
        r"\textbf{(a)} \textbf{Ans:} sum x_i = n * mean",
        TOTAL + "\n-----\n\\vdots",
    ],
    r"\|y - X b\|^2 = y' M y": [
        r"\norm{y - X b}_2^2 = y\T M y",
        r"\left\lVert y - X b \right\rVert^{2}_{2} = y^{'} M y",
        r"\left|\left| y - X b \right|\right|^2 = y\prime \mathit{M} y",
        r"|y - X b|^2 = y´ {\rm M} y",
    ],
    r"\mathbf{X}^T \mathbf{X} \mathbf{b} = \mathbf{X}^T \mathbf{y}": [
        r"{\bf X}^T \bX \vect{b} = \mX^\trans \vy",
        r"\mathbf{X}^{\mathsf T} \bold{X} \overrightarrow{b} = \mathbf{X^{T} y}",
    ],
    "X'X b = X'y": [
        "XTX b = Xty",
        r"\mathrm{X^TX} b = \textbf{X'y}",
        "t(X) %*% X %*% b = X`y",
        r"\mathbf{X'X b = X'y}",
    ],
    r"E[\hat\beta] = \beta": [r"\E[\betahat] = \beta", r"\mathbf{E}[β^] = β", "𝔼[βˆ] = β"],
    r"Var(b) = \hat\sigma^2": [r"\Var(b) = \hat{\sigma^2}", r"\mathbb{V}ar(b) = \hat\sigma^2"],
    r"\frac{\partial S}{\partial b_0} = 0": [
        "dS/d(b0) = 0",
        "δS/δb0 = 0",
        "𝜕𝑆/𝜕𝑏₀ = 0",
        r"\frac{\delta S}{\delta b_o} \xlongequal{set} 0",
        r"\frac{{\partial S}}{{\part {b_0}}} = 0",
        r"\pdv{S}{b_0} = 0",
        r"\partial_{b_0} S = 0",
    ],
    r"c = \arg\min_b S": [
        r"c = \argmin_b S",
        r"c = \mathop{\arg\min}\limits_{b} S",
        r"c = \underset{b}{\text{arg min}} S",
        "c = arg min_b S",
    ],
    "a = 1 \n b = 2": [
        "\\begin{cases} a = 1, \\\\ \n b = 2. \\end{cases}",
        "\\left\\{ \\begin{array}{rcl} a &=& 1 \\\\ \n b &=& 2 \\end{array} \\right.",
    ],
    r"c = \frac{1}{n} (\sum x_i)": ["c = 1/n(sum x_i)"],
    "c = sum(x_i)": ["c = sum(x_i, i=1..n)", "c = sum(i=1..n, x_i)", r"c = \sum_{i-1}^n (x_i)"],
    "c = (sum(x_i y_i))^2": ["c = sum(x_i y_i)^2", "c = np.sum(x_i*y_i)**2", "c = Sum(x_i y_i)²"],
    "c = b_1 x_{1i} y_i": ["c = b1 x_1i y_i", "c = b1x1iyi", "c = b1 x_1_i y_i"],
    "c = b_1 i": ["c = b_1i"],
    "u'v = v'u": [r"u \cdot v = v'u", "u·v = v'u"],
    "c = sum x_j": ["c = sum xj"],
    "R^2 = 1 - SSR/TSS": [f"{name} = 1 - SSR/TSS" for name in ("R2", "Rsq", "R_sq", "R-squared")],
    r"\tilde R^2 = r^2": ["R2_tilde = r2", "Rsqtilde = rsq"],
    "R_1 b = R_2 b": ["R1 b = R2 b"],
    r"c = \sum x_i y_i^2": [
        r"c = x_1 y_1^2 + x_2 y_2^2 + \cdots + x_n y_n^2",
        "c = x1y1^2 + ... + xnyn^2",
    ],
    r"c = a + \sum y_i + \sum (-x_i)": ["c = a + y_1 + … + y_n - x_1 - x_2 - … - x_n"],
    r"c = \sum_j x_i x_j": ["c = x_i x_1 + ... + x_i x_n"],
    "b^+ - b = (b^+)'": ["b+ - b = (b+)'", "b⁺ - b = (b⁺)'"],
    r"c - a n \bar x = 0": [r"c - an\bar x = 0"],
}


def as_read(text):
    chains = read(text, Habits()).chains
    return [[(side.line, side.relation, shown(side)) for side in chain.sides] for chain in chains]


def shown(side):
    assert side.tree, side.problem
    return show(side.tree).text


@pytest.mark.parametrize(
    ("usual", "typed"), [(usual, each) for usual, others in SPELLINGS.items() for each in others]
)
def test_another_spelling_is_read_as_the_usual_one(usual, typed):
    assert as_read(typed) == as_read(usual)


@pytest.mark.parametrize(
    ("right", "slip"),
    [
        (r"n \overline{x_i y_i} = \sum x_i y_i", "n "),
        (r"n \overline{x_i^2} = \sum x_i^2", "n "),
        (r"\sum x_i = \bar x \sum_{i=1}^n - 2 \sum 0", r"\bar x "),
        ("sum(x_i)^2 = n^2 xbar^2", "n^2"),
        ("sum(x_i - xbar)^2 = sum(x_i^2) - n xbar^2", "n "),
        (r"\sum(x_i)^2 = Sxx + n xbar^2", "n "),
        ("sum(y_i) - n b0 - b1 sum(x_1i) - b2 sum(x2i) = 0", "n "),
        (r"2 e \cdot e = 2 e'e + 0", "2 e'e + "),
        (r"x \cdot y = \sum x_i y_i", " y_i"),
        (r"(x + y)^2 = x^2 + 2 x \cdot y + y^2", " + y^2"),
        (r"(y - Xb) \cdot (y - Xb) = y'y - 2 b'X'y + b'X'X b", "2 "),
        (r"y \cdot y = \hat y \cdot \hat y + e \cdot e", r"\hat y \cdot \hat y + "),
        ("x_1 + x_2 + x_3 + ... + x_n = n xbar", "x_1 + "),
        ("x_1 + x_3 + ... + x_n = n xbar - x_2", " - x_2"),
        ("np.dot(e, e) = e'e + 0", "e'e + "),
        ("pow(pow(a, 2) + b, 2) = a^4 + 2 a^2 b + b^2", " + b^2"),
        (r"2a = a \cdot (2)", r" \cdot (2)"),
        (r"\delta (a + b) / \delta = a + b + 0 - 1 + 1", " - 1"),
        ("SQR = sum (y_i - b)^2 \n d(SQR)/d(b) = -2 sum (y_i - b)", "-2"),
        (r"Loss(w) = \|Xw - y\|^2 \\ \frac{\partial Loss}{\partial w} = 2X^T(Xw - y)", "2X^T"),
        (r"E(a,b) = \sum (y_i - a - bx_i)^2 \\ ∂E(a,b)/∂a = -2\sum (y_i - a - bx_i)", "-2"),
        (r"\sum_j \begin{cases} 1 & j = 1 \\ 0 & j > 1 \end{cases} = 2 - 1", " - 1"),
    ],
)
def test_right_work_holds_and_fails_with_a_part_left_out(right, slip):
    assert check(right).statements[-1].status == "true"
    assert check(right.replace(slip, "")).first_false.rung == "false"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (r"a = \foo b", '"foo" is not part of the notation'),
        (r"a = \hat{}", "missing after"),
        (r"\|b\|_1 = b'b", "usual norm"),
        ("2a = a + twice b", '"twice" is inside a formula'),
        ("wage_i = b0 + b1 educ_i + e_i", "call the outcome y and the regressor x"),
        ("wage = b0 + b1 educ + e", '"educ" is inside a formula'),
        ("y_i = b0 + b1 educ - e_i", '"educ" is inside a formula'),
        ("price = a + b size + e", '"size" is inside a formula'),
        ("square(a) = a^2", '"square" is inside a formula'),
        ("pow(a) = a", "a base and a power"),
        ("a = ⅓ (3a)", '"⅓" is not part'),
    ],
)
def test_what_cannot_be_read_is_named_and_never_skipped(text, said):
    result = check(text)
    assert result.first_false.rung == "unreadable"
    assert said in result.message


def test_a_dot_is_a_dot_product_after_a_start_with_vectors():
    assert check(r"y \cdot e = e \cdot y = e \cdot e", start="X'e = 0").ok


def test_no_splice_of_spellings_crashes_it():
    draw = random.Random(0)
    texts = [each for others in SPELLINGS.values() for each in others]
    rungs = set()
    for _ in range(80):
        first, second = draw.sample(texts, 2)
        text = first[: draw.randrange(len(first))] + second[draw.randrange(len(second)) :]
        rungs |= {each.rung for each in check(text).statements}
    assert {"false", "unreadable"} <= rungs


@pytest.mark.parametrize("typed", ["x = (0,2,4)", "x = 0,10, 20", "(0,2)", "(0,2]", "N(0,4)"])
def test_a_list_that_starts_with_zero_is_not_a_decimal(typed):
    assert rewritten(typed) == typed
