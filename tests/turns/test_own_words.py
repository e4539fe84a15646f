"""Readers' own ways through the book's boxes, with their own letters and slips."""

import pytest
from support import ROOT

from olscourse.steps import check
from olscourse.turns import your_turn


def box(chapter, name):
    return your_turn(str(next(ROOT.glob(f"chapters/{chapter:02}-*.ipynb"))), name)


@pytest.mark.parametrize(
    ("chapter", "name", "text"),
    [
        (2, "the slope through the origin", "sum(x y) = m sum(x^2)\nm = sum(x y)/sum(x^2)"),
        (3, "the Hessian's determinant", "det H = 2n * 2 sum(x^2) - (2 sum(x))^2\n= 4 n Sxx"),
        (
            6,
            "the gradient of the sum of squares",
            "S = y'y - 2b'X'y + b'X'Xb\ndS/db = -2X'y + 2X'Xb = -2X'(y - Xb)",
        ),
        (5, "the slope from the correlation", "b = Sxy/Sxx\n= r sqrt(Syy/Sxx)\n= r sy/sx"),
        (
            14,
            "the sandwich as a sum over rows",
            "= sum e_i^2 (X'X)^-1 x_i x_i' (X'X)^-1\n= sum e_i^2 a_i a_i'",
        ),
        (
            15,
            "the slope of the tilted loss",
            "d/db_0 A_{tau}(b_0) = (1 - tau) N - tau (n - N)\n= N - tau n",
        ),
        (
            4,
            "the intercept of the eight points",
            "b0 = ybar - b1 xbar\n= 3.75 - 0.718*4.75\n= 24/71",
        ),
    ],
)
def test_right_work_reaches_the_goal(chapter, name, text):
    assert box(chapter, name).check(text).message.startswith("You have reached the goal")


@pytest.mark.parametrize(
    ("text", "slip"), [("= (y' - X'b')(y - Xb)", "shapes"), ("= (y' - b'X')(y + Xb)", "signs")]
)
def test_a_slip_is_named(text, slip):
    result = box(6, "expanding the sum of squares").check(text)
    assert result.first_false.rung == "false" and slip in result.message


@pytest.mark.parametrize(
    ("typed", "same"),
    [
        ("x_{i1} = x_i2", "x_{i,1} = x_{i,2}"),
        (
            r"\tilde\beta_{1,\mathrm{IV}} = betatilde_2SLS",
            r"\tilde\beta_{\mathrm{IV},1} = \tilde\beta_{\mathrm{2SLS}}",
        ),
    ],
)
def test_two_subscripts_are_read_however_they_are_typed(typed, same):
    assert check(typed).lines[0].text == check(same).lines[0].text


@pytest.mark.parametrize(
    ("chapter", "name", "text"),
    [
        (6, "the first of two slopes", "b2hat = (S2y - S12 b1hat)/S22"),
        (6, "the first of two slopes", "b2hat = (S_2y - S_12 b1hat)/S_22"),
        (15, "the slope of the tilted loss", "d/db_0 A_tau(b_0) = N - tau n"),
        (9, "the error after one step of gradient descent", "b+ - b = alpha X'(y - Xb)"),
        (17, "the slope with both in logs", "y = exp(beta0) x^beta1"),
        (17, "the slope with both in logs", "y = exp(beta0) x^(beta1)"),
        (17, "the exact percentage change", "(y1-y0)/y0 = e^(beta1 c) - 1"),
        (17, "the exact percentage change", "y1 = e^(beta0+beta1(x+c))"),
    ],
)
def test_plainly_typed_scripts_are_read_whole(chapter, name, text):
    assert box(chapter, name).check(text).ok


@pytest.mark.parametrize(
    ("chapter", "name", "text", "line"),
    [
        (
            4,
            "the intercept of the eight points",
            "b0 = ybar - b1 xbar\n= 3.75 - 0.7*4.75\n= 24/71",
            2,
        ),
        (11, "the slope's variance", "Var(b1 | X) = sigma^2 (sum c_i)^2\n= sigma^2/Sxx", 1),
        (12, "the cross term is zero", "sum c_i d_i = (sum c_i)(sum d_i)\n= 0", 1),
    ],
)
def test_a_slip_stops_the_working_at_its_own_line(chapter, name, text, line):
    result = box(chapter, name).check(text)
    assert result.first_false.line == line and result.goal == "not reached"


def test_one_formula_for_the_intercepts_variance_is_about_the_line():
    assert check("Var(b0) = sigma^2/n").first_false.rung == "false"
    assert check("Var(b0) = sigma^2 (1/n + xbar^2/Sxx)").ok
    assert check("With a constant only, Var(b0) = sigma^2/n").ok


# A right derivation with no fonts, indices, hats or labels, and a slip at the given line.
LOOSELY_SPELT = {
    "no index": (
        (3, "the cross term vanishes"),
        "sum(e d) = (b0hat - b0) sum(e) + (b1hat - b1) sum(x e)\n= 0",
        ("(b1hat - b1) sum(x e)", "(b1hat - b1) sum(e^2)", 1),
    ),
    "no label": (
        (2, "the slope through the origin"),
        "sum(xiyi) - b1~ sum(xi^2) = 0\nb1~ = sum(xiyi)/sum(xi^2)",
        (") - b1~", ") + b1~", 1),
    ),
    "b for beta": (
        (17, "the exact percentage change"),
        "= exp(b0 + b1(x + c))/exp(b0 + b1 x) - 1\n= exp(b1 c) - 1",
        ("exp(b1 c)", "exp(b1 x)", 2),
    ),
    "no bold in a function's argument": (
        (6, "completing the square in matrices"),
        "S(b) = (e + d)'(e + d)\n= e'e + 2 d'e + d'd\n= e'e + d'd",
        ("= e'e + d'd", "= e'e - d'd", 3),
    ),
    "a vector with no bold": (
        (8, "what one more column is worth"),
        "M1 y = b2 xtilde + e\n||M1 y||^2 = b2^2 xtilde'xtilde + e'e\n"
        "= b2^2 sum(xtilde^2) + sum(e_i^2)",
        ("b2^2 xtilde'", "b2 xtilde'", 2),
    ),
    "two digits in a subscript": (
        (17, "the difference-in-differences"),
        "(ybar11 - ybar10) - (ybar01 - ybar00) = (beta1 + beta3) - beta1\n= beta3",
        (") - beta1\n", ") + beta1\n", 1),
    ),
    "a plain zero for a vector": (
        (6, "remixed columns"),
        "= C'X'(y - X bhat)\n= C'X'e\n= C'0 = 0",
        ("C'X'e", "C'X'y", 2),
    ),
    "a double sum with no indices": (
        (3, "the sum over pairs"),
        "= ΣΣ(xiyi - xiyj - xjyi + xjyj)\n= 2nΣxiyi - 2(Σxi)(Σyj)",
        ("2nΣ", "2Σ", 2),
    ),
    "a sentence that ends in a symbol": (
        (1, "the same for the squares"),
        "take out xbar\n= sum(xi(xi - xbar)) - xbar sum(xi - xbar)\n= sum(xi(xi - xbar))",
        ("= sum(xi(xi - xbar)) -", "= sum(xi(xi + xbar)) -", 2),
    ),
    "another book's numbering and letters": (
        (3, "the intercept"),
        "ΣYi = nβ̂1 + β̂2ΣXi\nȲ = β̂1 + β̂2X̄\nβ̂1 = Ȳ − β̂2X̄",
        ("Ȳ = β̂1 + β̂2X̄", "Ȳ = β̂1 + β̂2ΣXi", 2),
    ),
    "an index after a hat": (
        (2, "outcomes times residuals"),
        "ΣYiûi = ΣŶiûi + Σûi²\n= Σûi²",
        ("+ Σûi²", "+ (Σûi)²", 1),
    ),
    "a letter that the chapter has used for something else": (
        (13, "the rise in the sum of squared residuals"),
        "let d = betahat - betatilde_R\nS(betatilde_R) - SSR = d'X'X d\n"
        "= lambda'V lambda\n= g'V^-1 g",
        ("lambda'V lambda", "lambda'V^-1 lambda", 3),
    ),
    "simple regression, given X": (
        (12, "the covariance of OLS with a rival"),
        "= sigma^2 sum(ci ai)\n= sigma^2 sum(ci^2)\n= Var(beta1hat | X)",
        ("sum(ci^2)", "sum(ci)", 2),
    ),
    "capitals": (
        (4, "the intercept of the eight points"),
        "β̂0 = Ȳ − β̂1X̄\n= 3.75 − (51/71) × 4.75\n= 24/71",
        ("Ȳ −", "Ȳ +", 1),
    ),
    "a decimal beside a logarithm": (
        (13, "the log-likelihood"),
        "log f(b,v) = sum_i (-0.5*log(2*pi*v) - (y_i - x_i'b)^2/(2*v))\n"
        "= -n/2 log(2*pi*v) - S(b)/(2*v)",
        ("-0.5", "0.5", 1),
    ),
    "a name for a part of the start": (
        (12, "the derivative of ridge's mean squared error"),
        "MSE = (sigma^2 Sxx + lambda^2 beta1^2)/(Sxx + lambda)^2\n"
        "dMSE/dlambda = (2 lambda beta1^2 Sxx - 2 sigma^2 Sxx)/(Sxx + lambda)^3\n"
        "= 2 Sxx (lambda beta1^2 - sigma^2)/(Sxx + lambda)^3",
        ("Sxx - 2", "Sxx + 2", 2),
    ),
    "a bare y, after the chapter has defined the population's": (
        (5, "the slope of the gain"),
        "= (sum((x-xbar)(y-ybar)) - Sxx)/Sxx\n= b1hat - 1\n= r s_y/s_x - 1",
        ("b1hat - 1", "b1hat + 1", 2),
    ),
    "a symbol of the goal, defined again": (
        (4, "the slope as a weighted sum"),
        "b1 = sum((xi - xbar) yi)/Sxx\nlet ci = (xi - xbar)/Sxx\nb1 = sum(ci yi)",
        ("(xi - xbar)/Sxx", "(xi - xbar)/Sxy", 2),
    ),
    "a name for the start": (
        (13, "F for one restriction"),
        "F = (a'bhat - r1)^2/(d^2 sigmahat^2)\n= ((a'bhat - r1)/(sigmahat d))^2",
        ("(d^2 sigma", "(d sigma", 1),
    ),
    "a start that is retyped": (
        (18, "how far the fit moves"),
        "||X(bhat - bhat_(i))||^2 = (bhat - bhat_(i))'X'X(bhat - bhat_(i))\n"
        "= e_(i)^2 x_i'(X'X)^-1 x_i\n= h_i e_(i)^2",
        ("= e_(i)^2 x_i'", "= e_(i) x_i'", 2),
    ),
}


@pytest.mark.parametrize(("place", "text", "slip"), LOOSELY_SPELT.values(), ids=LOOSELY_SPELT)
def test_right_work_reaches_the_goal_and_a_slip_is_found(place, text, slip):
    assert box(*place).check(text).goal == "reached"
    right, wrong, line = slip
    failed = box(*place).check(text.replace(right, wrong)).first_false
    assert (failed.rung, failed.line) == ("false", line)


def test_a_line_with_a_new_symbol_is_false_only_if_it_is_a_near_miss():
    exercise = box(5, "the correlation from the slope and the noise")
    far = exercise.check("= Var(u) Var(x)/mu_y")
    assert far.first_false.rung == "unsure" and "left side is" in far.message
    assert exercise.check("= -Cov(x, y)^2/(Var(x) Var(y))").first_false.rung == "false"


@pytest.mark.parametrize(
    "text",
    [
        "sum_(i in g) (x_i - xbar_g)(y_i - ybar_g) = w_g s_g\nthe slope = {}",
        "b1 = {}",  # the chapter has a β̃_1, but this box does not
    ],
)
def test_a_name_for_the_within_slope_is_not_called_false(text):
    exercise = box(8, "the within slope as a weighted average")
    assert exercise.check(text.format("(sum_g w_g s_g)/(sum_g w_g)")).first_false.rung == "unsure"


def test_the_line_is_shown_with_the_symbol_that_was_meant():
    result = box(17, "the exact percentage change").check("= exp(b1 c) - 1")
    assert "β_1" in result.lines[0].text


@pytest.mark.parametrize(
    ("typed", "same"),
    [
        ("sum(xiei) = sum(aixi)", "sum(x_i e_i) = sum(a_i x_i)"),
        ("x~ = d_min + a_jl", r"\tilde{x} = d_{\text{min}} + a_{jl}"),
        ("x~i = xi1 + dmin", r"\tilde{x}_i = x_{i1} + d_{\text{min}}"),
        ("ρ = σx²/σy + Ex", r"\rho = \sigma_x^2/\sigma_y + E[x]"),
        ("y = x^b1", "y = x^{b_1}"),
        ("y = n/2 log(v)", r"y = \frac{n}{2} log(v)"),
        ("w = sum_(i in g) x_i", r"w = \sum_{i \in g} x_i"),
    ],
)
def test_plain_typing_is_read_as_its_tex(typed, same):
    read = [check(text).lines[0].text.replace(" ·", "") for text in (typed, same)]
    assert read[0] == read[1]


def test_take_gives_a_value_but_does_not_excuse_a_derivative():
    assert check("take xbar = 0\nSxx = sum(x^2)").ok
    slipped = check("S = sum((y - a - b x)^2)\ntake dS/da = 2 sum(y - a - b x)")
    assert slipped.first_false.rung == "false"


def test_a_condition_with_the_questions_own_constant_is_a_start():
    text = "-2 sum(x_i (y_i - a - b1 x_i)) = 0\nb1 = (sum(x y) - a sum(x))/sum(x^2)"
    assert check(text, "any a").ok
    assert check(text.replace("- a sum", "+ a sum"), "any a").first_false.line == 2
