"""When the checker may say "false", and when it may say that all holds."""

import pytest

from olscourse.steps import check


def rung_of(text, **options):
    failed = check(text, **options).first_false
    return failed and (failed.rung, failed.line)


@pytest.mark.parametrize(
    "text",
    [
        "yhat = 1.5 + 2x\nat x = 2, yhat = 5.5",
        "sum(x_i) = n xbar = 36",
        "b = Sxy/Sxx = 21/6 = 3.5",
        "SST = (1/2) y'y\n2 SST = y'y",
        "e = yhat - y\nX'e = X'yhat - X'y",
        "The inputs are scaled to unit length.\nb = sum(x y)/sum(x^2) = sum(x y)",
        "We regress x on y, so b = Sxy/Syy",
        "X'X = nI\nn b = X'y",
        "B^2 = B\n(I - B)B = 0",
        "J = (y - X'w)'(y - X'w)\ndJ/dw = 2XX'w - 2Xy",
        "S = (y - Hb)'(y - Hb)\nH'Hb = H'y\nb = (H'H)^-1 H'y",
        "sum(y_i - a - b z_i) = 0\na = ybar - b zbar",
        "sum(y_i - p - q x_i) = 0\nsum x_i (y_i - p - q x_i) = 0",
        "b1 times Sxx = Sxy",
        "Var(X - Y) = Var(X) + Var(Y) by independence",
        "sum x_i y_i - a x_i - b x_i^2 = 0",
        "b1 = 0 => SSR = SST",
        "Var(beta1) = sigma^2/Sxx",
        "(X'X + λ I_n) w = X'y",
        "h_ii = (H^2)_{ii}",
        "betahat = Ay\nVar(betahat) = sigma^2 AA' = sigma^2 (X'X)^-1",
        "sum(c_i y_i) = sum(d_i y_i)/Sxx, d_i = x_i - xbar\n= Sxy/Sxx",
        r"\sum y_i - a \sum_{i=1}^n - b \sum x_i = 0",
    ],
)
def test_right_work_that_is_misunderstood_is_not_called_false(text):
    assert check(text).ok or rung_of(text)[0] == "unsure", check(text).text


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("The errors are normal.\nb0 = ybar + b1 xbar", 2),  # a near miss, whatever was said
        ("X'(y - Xb) = 0\nb = X'y", 2),  # far off, but no letter is a guess
        ("G'(t - Gv) = 0\nG'G v = G't\nv = G't", 3),  # its letters have been borne out
        ("M = I + X(X'X)^-1 X'\nM' = M", 1),  # a near miss is no definition
        ("sum(x_i - xbar) = 7", 1),  # no data could give that figure
        ("b = Sxy/Sxx = 21/6\n= 4.5", 2),
        ("tr(H) = n", 1),
    ],
)
def test_a_slip_is_false_once_that_is_earned(text, line):
    assert rung_of(text) == ("false", line), check(text).text


def test_a_doubtful_letter_is_named_and_can_be_settled():
    text = "sum(w_i x_i) = n xbar"
    assert "as I read that letter" in check(text).message
    assert rung_of(text, letters={"w_i": "weight"}) == ("false", 1)


def test_a_definition_whose_shapes_do_not_fit_is_not_blamed_on_the_next_line():
    assert rung_of("J = (y - bX)'(y - bX)\ndJ/db = -2X'(y - Xb)")[1] == 1


@pytest.mark.parametrize("words", ["Consider", "Using", "We can write"])
def test_words_do_not_let_a_near_miss_through_as_given(words):
    text = words + " sum (y_i - ybar)^2 = sum y_i^2 {} n ybar^2"
    assert check(text.format("-")).ok
    assert "Check the signs" in check(text.format("+")).message


def test_a_step_from_the_start_is_never_taken_as_given():
    result = check("= sum e_i (y_i - b0 + b1 x_i^2)", start=r"\sum e_i^2")
    assert not result.ok


@pytest.mark.parametrize("step", ["2 sum x_i - 2 n xbar", "n xbar - sum x_i"])
def test_a_slip_in_a_step_from_zero_to_zero_is_noticed(step):
    assert "both are zero" in check(f"sum(x_i - xbar) = {step} = 0").message
    assert check("sum(x_i - xbar) = sum x_i - n xbar = 0").ok


@pytest.mark.parametrize(
    "text",
    [
        "∇w ½‖y − Xw‖² = Xᵀ(Xw − y)",
        "J = ||y - X b||^2 + lambda ||b - b_0||^2\ndJ/db = -2X'(y - X b) + 2 lambda (b - b_0)",
        "X'ZWZ'(y - Xb) = 0\nX'ZWZ'X b = X'ZWZ'y",
        "X'P_ZX = X'P_Z'P_ZX",
        r"(AB)^{\mathrm T} = B^{\rm T} A^{\mathrm T}",
        "sum_{t=1}^T y_t = T ybar, t = 1..T",
        "log(x**beta1) = beta1 log(x)",
        "beta1 hat = Sxy/Sxx   # the slope",
        r"\sigma^2\{b_1\} = \sigma^2 / S_{xx}",
        "e = My",
    ],
)
def test_more_ways_of_writing_are_tested_and_hold(text):
    result = check(text)
    assert result.ok and any(each.status == "true" for each in result.statements), result.text


def test_solving_the_goal_for_one_letter_goes_through_it():
    start, goal = r"\sum (y_i - b_0 - b_1 x_i) = 0", r"\sum y_i = n b_0 + b_1 \sum x_i"
    text = "sum(y) - n b0 - b1 sum(x) = 0\nb0 = (sum(y) - b1 sum(x))/n"
    assert check(text, start=start, goal=goal).goal == "reached"


def test_a_counterexample_with_omega_is_small():
    assert "Ω = [1 0 0; 0 1 0; 0 0 4]" in check("X' Omega^-1 X = X' Omega X").message


def test_ridge_must_be_least_squares_when_there_is_no_penalty():
    assert "An inverse is missing" in check("b = (X'X + λI) X'y").message
    assert check("b = (X'X + λI)^-1 X'y").ok


@pytest.mark.parametrize(
    ("text", "progress"),
    [
        ("= b0 sum e_i + b1 sum x_i e_i = 0", "reached"),
        ("= sum (b0 - b1 x_i) e_i = 0", "not reached"),
        ("= sum e_i = 0", "stated"),
        ("= sum x_i - n xbar = 0", "stated"),
        ("= 0\nsum e_i = sum (y_i - yhat_i) = 0", "stated"),
    ],
)
def test_a_zero_must_be_worked_from_the_start(text, progress):
    start = r"\sum \hat y_i e_i"
    assert check(text, start=start, goal=f"{start} = 0").goal == progress


def test_a_slip_is_not_excused_by_running_its_line_into_the_one_above():
    text = "sum x_i (y_i - ybar)\nsum x_i y_i {} ybar sum x_i"
    assert check(text.format("-")).ok
    assert not check(text.format("+")).ok


@pytest.mark.parametrize(("sign", "holds"), [("-", True), ("+", False)])
def test_a_sample_moment_may_be_set_to_a_given_number(sign, holds):
    residual = r"(y_i - \tilde\beta_0 - \tilde\beta_1 x_i)"
    lines = [f"sum {residual} = 0", f"(1/n) sum x_i {residual} = m"]
    result = check("\n".join([*lines, rf"\tilde\beta_1 = (Sxy {sign} n m)/Sxx"]), "k := 2; any m")
    assert result.ok if holds else result.first_false.line == 3


def test_a_goal_is_reached_from_its_left_side_written_in_full():
    goal = r"S(\mathbf{b}) = y'y - y'Xb - b'X'y + b'X'Xb"
    text = "(y-Xb)'(y-Xb) = (y' - b'X')(y - Xb)\n= y'y - y'Xb - b'X'y + b'X'Xb"
    start = r"S(\mathbf{b}) = (\mathbf{y} - \mathbf{X b})^\top (\mathbf{y} - \mathbf{X b})"
    assert check(text, start=start, goal=goal).goal == "reached"


@pytest.mark.parametrize(
    "text",
    [
        "sum x_i (y_i - b x_i) = 0\nb = (y · x)/(x · x)",
        "b1 = Sxy/Sxx\nb1 (sum x_i^2 - m xbar^2) = Sxy",
        "sum(y_t - a - b x_t) = 0\nT ybar = T a + T b xbar\nsum y_t = T a + T b xbar",
        "σ^2(ybar + b1) = σ^2(ybar) + σ^2(b1) = σ^2/n + σ^2/Sxx",
        "G(b) = b'X'Xb\nG'(b) = 2X'Xb\nG'(b) = X'Xb + (b'X'X)'",
        "d(b'X'y) = (X d b)'y\nd(b'b) = 2b' d b",
    ],
)
def test_a_letter_or_a_sign_with_another_common_meaning_is_not_called_false(text):
    assert check(text).ok or rung_of(text)[0] == "unsure", check(text).text


def test_the_error_is_not_reread_as_the_residual_to_excuse_a_slip():
    text = "b = (X'X)^-1 X'y\ny = Xβ + ε\nb = (X'X)^-1 X'(Xβ + ε)\n= β + {}X'ε"
    assert check(text.format("(X'X)^-1 ")).ok
    assert rung_of(text.format("")) == ("false", 4)


@pytest.mark.parametrize(
    ("text", "right", "slip"),
    [
        ("beta1tilde = beta1hat - n m/Sxx\n= (Sxy - n m)/Sxx", "Sxy -", "Sxy +"),
        ("beta0tilde = m ybar - m beta1hat xbar\n= m beta0hat", "= m beta0", "= -m beta0"),
    ],
)
def test_defining_another_estimator_leaves_least_squares_as_it_is(text, right, slip):
    assert check(text, "k := 2; any m").statements[-1].status == "true"
    assert rung_of(text.replace(right, slip), given="k := 2; any m") == ("false", 2)


@pytest.mark.parametrize("x", ["x_1", r"\mathbf{x}_1"])
def test_a_numbered_x_that_is_transposed_is_a_row_or_a_column(x):
    assert check(f"y_1 - {x}' betahat = e_1").ok
    assert rung_of(f"y_1 + {x}' betahat = e_1") == ("false", 1)
    assert rung_of(f"y_1 - {x}' betahat = e_1 + y_1^2") == ("false", 1)
    assert check(f"{x}'e = 0").ok


@pytest.mark.parametrize(
    "text",
    [
        "beta1tilde = (Sxy - n m)/Sxx\nm = 0 gives beta1tilde = Sxy/Sxx",
        "A = m/(m + p)\nIn the best case: A = 1",
        "A = lambda m + (1 - lambda) p, lambda = m/(m + p)",
        "Q = A - 2B\nA = Syy\nB = r Syy",
        "(Sxy - n m)/Sxx < Sxy/Sxx when m > 0",
    ],
)
def test_a_special_case_or_a_late_definition_is_not_called_false(text):
    assert rung_of(text, given="k := 2; any m, p")[0] == "unsure"


@pytest.mark.parametrize("text", ["q = 1 - p\nSxy = Sxx", "J = sum (y - a - b x)^2\nb = ybar"])
def test_a_definition_above_does_not_excuse_a_claim_about_the_data(text):
    assert rung_of(text) == ("false", 2)


@pytest.mark.parametrize("iff", ["iff", "if and only if"])
def test_iff_in_words_leads_to_a_step_or_to_a_special_case(iff):
    assert check(f"sum(y_i - a - b x_i) = 0 {iff} a = ybar - b xbar").ok
    assert rung_of(f"sum(y_i - a - b x_i) = 0 {iff} a = ybar + b xbar") == ("false", 1)
    assert check(f"b = (a - c m)/(1 - m^2) = a {iff} m = 0").ok


def test_a_spaced_sum_is_not_squared_to_excuse_a_slip():
    text = r"\sum (y_i - \bar y - (x_i - \bar x))^2 = \sum (y_i - \bar y)^2 - \sum (x_i - \bar x)^2"
    assert rung_of(f"{text}\n= Syy - Sxx") == ("false", 1)


@pytest.mark.parametrize("bar", ["|", r"\mid"])
def test_a_condition_may_follow_a_fraction(bar):
    assert check(f"Var((y_n - y_1)/(n-1) {bar} X) = 2 sigma^2/(n-1)^2").ok


def test_a_left_side_in_words_may_not_carry_on_the_line_above():
    text = "Sxy = sum (x_i - xbar) y_i\n{} = Sxy/Syy + 1"
    assert rung_of(text.format("so the slope")) == ("unsure", 2)
    assert rung_of(text.format("which")) == ("false", 2)


def test_a_ratio_of_means_is_the_slope_only_if_the_model_is_said_to_have_no_intercept():
    assert rung_of("β = E[y]/E[x]") == ("false", 1)
    assert check("Through the origin, β = E[y]/E[x]").ok
    assert check("E[y - βx] = 0\nβ = E[y]/E[x]").ok
