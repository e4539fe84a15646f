"""The formulas that the early chapters derive: the simple routes, the worksheet, the matrices."""

import re
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from references import awkward_problem, digits, exact_fit

import olslib
from olslib import InputError, matrix, simple

x, y = olslib.load("eight_points").to_numpy().T
X = np.column_stack([np.ones(8), x])
every_route = pytest.mark.parametrize(
    "route", [simple.by_moments, simple.by_calculus, simple.by_correlation]
)


@every_route
@pytest.mark.parametrize("shift", [0, 1e9])
@pytest.mark.parametrize("unit", [1, 2.0**-130, 2.0**130])
def test_the_routes_agree_wherever_the_data_lie(route, shift, unit):
    line = route((x + shift) * unit, y * unit)
    assert_allclose(line, [(24 - 51 * shift) / 71 * unit, 51 / 71], rtol=1e-13)


@every_route
def test_a_y_far_from_zero_costs_the_slope_no_digits(route):
    assert route(x / 7, y + 1e12).slope == pytest.approx(7 * 51 / 71, rel=1e-13)


@every_route
def test_an_x_far_from_zero_costs_the_slope_no_digits(route):
    far = x / 7 + 1e9
    assert route(far, y).slope == pytest.approx(olslib.ols(far, y).coef[1], rel=1e-13)


@every_route
def test_a_line_prints_no_rounding_noise(route):
    assert repr(route(x, y)) == "Line(intercept=0.3380282, slope=0.7183099)"
    assert repr(route(x / 10, -3 * x / 10)) == "Line(intercept=0.0, slope=-3.0)"
    assert repr(route([0.1, 0.2, 0.3], [0.7, 0.1, 0.7])) == "Line(intercept=0.5, slope=0.0)"


def test_the_worksheet_is_exact():
    sheet = olslib.worksheet(x, y)
    assert (sheet.sxx, sheet.sxy) == (Fraction(71, 2), Fraction(51, 2))
    assert "slope = Sxy / Sxx = (51/2) / (71/2) = 51/71 ≈ 0.7183099" in repr(sheet)
    assert "= (15/4) - (51/71) × (19/4) = 24/71 ≈ 0.3380282" in repr(sheet)
    assert "25.5 / 35.5 ≈ 0.718\n" in repr(olslib.worksheet(x, y, decimals=3))


@pytest.mark.parametrize("dtype", [float, "float32"])
def test_the_worksheet_reads_numbers_as_written(dtype):
    tenths = np.array([0.1, 0.2, 0.4], dtype)
    assert olslib.worksheet(tenths, [Fraction(1, 3), Fraction(2, 3), Fraction(4, 3)]).slope == (
        Fraction(10, 3)
    )


def test_sizes_past_the_limits_are_refused():
    with pytest.raises(InputError, match="at most 200 rows"):
        olslib.worksheet(range(201), range(201))
    for function in matrix.projection, matrix.annihilator:
        with pytest.raises(InputError, match="limit is 5,000 rows"):
            function(np.arange(5001))


def test_projection_and_annihilator():
    P, M, fit = matrix.projection(X), matrix.annihilator(X), olslib.ols(x, y)
    assert_allclose(P, X @ np.linalg.inv(X.T @ X) @ X.T, atol=1e-14)
    assert_allclose(M @ y, fit.residuals)
    assert_allclose(P.diagonal(), olslib.leverage(x))
    assert_allclose(matrix.projection(X + [0, 1e9]), P, atol=1e-14)


def test_normal_equations_on_ordinary_data():
    assert_allclose(matrix.by_normal_equations(X, y), [24 / 71, 51 / 71])
    assert_allclose(matrix.by_normal_equations(X + [0, 2000], y)[1], 51 / 71)
    assert_allclose(matrix.by_normal_equations(X, x / 10), [0, 0.1], atol=1e-14)
    assert_allclose(matrix.by_normal_equations(X, np.full(8, 0.1)), [0.1, 0], atol=1e-14)
    assert_allclose(matrix.by_normal_equations(X * 1e-9, x / 10), [0, 1e8], atol=1e-5)


@pytest.mark.parametrize("arguments", [(X + [0, 1e8], y), (X, y / 3 + 1e13)])
def test_normal_equations_point_to_ols(arguments):
    with pytest.raises(InputError, match="fewer than six.*olslib.ols"):
        matrix.by_normal_equations(*arguments)


def test_normal_equations_keep_six_digits_or_refuse():
    accepted = 0
    for seed in range(100):
        X, y, _ = awkward_problem(seed)
        try:
            coef = matrix.by_normal_equations(X, y)
        except InputError:
            continue
        accepted += 1
        assert digits(coef, exact_fit(X, y, intercept=False)[0]) >= 6, seed
    assert 30 < accepted < 90


def printed_value(working):
    """Work out a printed expression in exact fractions."""
    exact = re.sub(r"[\d.]+", lambda number: f"Fraction('{number[0]}')", working)
    return eval(exact.replace("×", "*"), {"Fraction": Fraction})


def rounds_to(value, text):
    places = len(text.partition(".")[2])
    return abs(value - Fraction(text)) <= Fraction(1, 2 * 10**places) and (text != "0" or not value)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("decimals", [None, 0, 2, 7])
def test_the_worksheet_is_true_as_printed(seed, decimals):
    rng = np.random.default_rng(seed)
    for places in 0, 2, 15:
        x, y = rng.normal(3, 2, (2, rng.integers(3, 9))) * 10.0 ** rng.integers(-2, 6, (2, 1))
        x, y = x.round(places) + 9 * np.arange(len(x)) * (places == 0), y.round(places)
        sheet = olslib.worksheet(x, y, decimals=decimals)
        answers = sheet.x_mean, sheet.y_mean, sheet.slope, sheet.intercept
        for line, answer in zip(sheet.notes[:4], answers, strict=True):
            steps = re.findall(r"([=≈]) ([-(\d][^=≈]*)", line)
            (sign, working), *_, (last_sign, result) = steps
            assert (sign == "=") <= (printed_value(working) == answer), line
            assert all(printed_value(text) == answer for _, text in steps[1:-1]), line
            assert (last_sign == "=") == (printed_value(working) == Fraction(result)), line
            assert rounds_to(printed_value(working), result) and rounds_to(answer, result), line
        x, y = (np.array([Fraction(str(value)) for value in data]) for data in (x, y))
        dx, dy = x - x.mean(), y - y.mean()
        table = np.array([x, y, dx, dy, dx**2, dx * dy]).T
        for (_, *texts), row in zip(sheet.rows[1:], [*table, table.sum(axis=0)], strict=True):
            assert all(Fraction(t) == v or rounds_to(v, t) for t, v in zip(texts, row, strict=True))


def test_the_worksheet_shows_decimals_as_decimals():
    heights = [1.62, 1.75, 1.8]
    assert olslib.worksheet(heights, np.log(heights)).rows[1][:3] == ["1", "1.62", "0.4824261"]
    assert olslib.worksheet([2e5, 3e5, 7e5], [2, 3, 5], decimals=2).notes[2].endswith(" 0.00000571")
    assert olslib.worksheet(x > 4, y).x_mean == Fraction(3, 8)
