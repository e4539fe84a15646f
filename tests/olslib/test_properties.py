"""What must hold for any data, tried on seeded random data."""

import gc
import pickle
import subprocess
import sys
import tracemalloc
import weakref
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog
from scipy.stats import rankdata

import olslib

pytestmark = pytest.mark.filterwarnings("error")

ESTIMATORS = {
    "ols": olslib.ols,
    "HC3": lambda X, y: olslib.ols(X, y, cov="HC3"),
    "iv": lambda X, y: olslib.iv(X, y, rankdata(X, axis=0)),
    "lad": olslib.lad,
}
every_estimator = pytest.mark.parametrize("estimate", ESTIMATORS.values(), ids=ESTIMATORS)


@pytest.fixture(params=range(4))
def data(request):
    rng = np.random.default_rng(request.param)
    n = (15, 41, 200, 4501)[request.param]
    X = np.round(rng.normal(size=(n, 3)) @ rng.normal(size=(3, 3)) * 2**20) / 2**20
    return X, X @ rng.normal(size=3) + rng.standard_t(3, size=n)


@every_estimator
def test_row_order_does_not_matter(estimate, data):
    X, y = data
    order = np.random.default_rng(0).permutation(len(y))
    assert_allclose(estimate(X[order], y[order]).coef, estimate(X, y).coef, rtol=1e-10)


@every_estimator
@pytest.mark.parametrize(
    "x_units, y_unit",
    [
        ([1e-9, 1, 1e12], 1e3),
        (1e45, 1e45),
        (1e-45, 1e-45),
        (1e-45, 1e45),
        (1e45, 1e-45),
    ],
)
def test_units_only_rescale(estimate, data, x_units, y_unit):
    X, y = data
    fit, scaled = estimate(X, y), estimate(X * x_units, y * y_unit)
    factors = y_unit / np.append(1, np.ones(3) * x_units)
    assert_allclose(scaled.coef / factors, fit.coef, rtol=1e-9)
    assert_allclose(scaled.predict(X * x_units) / y_unit, fit.fitted, atol=1e-9)
    if hasattr(fit, "se"):
        assert_allclose([*scaled.t, scaled.r2], [*fit.t, fit.r2], rtol=1e-9)
        assert_allclose(scaled.f_test(["x1", "x2"]), fit.f_test(["x1", "x2"]), rtol=1e-7)


@every_estimator
def test_shifts_move_only_the_intercept(estimate, data):
    X, y = data
    shift = np.array([2**30, -2000, 0])  # these are added without rounding
    fit, moved = estimate(X, y), estimate(X + shift, y)
    assert_allclose(moved.coef[1:], fit.coef[1:], rtol=1e-10)
    assert_allclose(moved.residuals, fit.residuals, atol=1e-10)
    # A prediction is as exact as a float of the shifted size, whose last place is 2⁻²².
    assert_allclose(moved.predict(X + shift), fit.fitted, atol=2.0**-20 * (1 + abs(fit.coef[1])))
    if hasattr(fit, "se"):
        assert_allclose(moved.se[1:], fit.se[1:], rtol=1e-10)
        last_place = 2.0**-20 * (abs(fit.coef[1]) + 3 * fit.se[1])
        assert_allclose(moved.mean_interval(X + shift), fit.mean_interval(X), atol=last_place)


def test_residuals_are_orthogonal_to_every_column(data):
    X, y = data
    e = olslib.ols(X, y).residuals
    assert_allclose([e.sum(), *e @ X], 0, atol=1e-10)


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_wide_problem_in_either_memory_order(order):
    rng = np.random.default_rng(0)
    X, y = np.asarray(rng.normal(size=(2500, 150)), order=order), rng.normal(size=2500)
    full = np.column_stack([np.ones(2500), X])
    fit, inverse = olslib.ols(X, y), np.linalg.inv(full.T @ full)
    assert_allclose(fit.coef, inverse @ full.T @ y, atol=1e-13)
    assert_allclose(fit.cov, fit.sigma**2 * inverse, atol=1e-15)


def test_frisch_waugh_lovell(data):
    X, y = data
    left_of_x, left_of_y = (olslib.ols(X[:, 1:], v).residuals for v in (X[:, 0], y))
    short, long = olslib.ols(left_of_x, left_of_y, cov="HC0"), olslib.ols(X, y, cov="HC0")
    assert_allclose([short.coef[1], short.se[1]], [long.coef[1], long.se[1]], rtol=1e-10)


@pytest.mark.parametrize("cov", ["classical", "HC1", "HC3", "cluster"])
@pytest.mark.parametrize("unit", [1, 1e-45, 1e45])
def test_a_weight_of_zero_drops_the_row_and_the_weights_unit_does_not_matter(data, cov, unit):
    X, y = data
    weights, groups = np.arange(len(y)) % 5, np.arange(len(y)) % 10
    rows = weights > 0
    clusters = [{"groups": g} if cov == "cluster" else {} for g in (groups, groups[rows])]
    whole = olslib.ols(X, y, weights=weights * unit, cov=cov, **clusters[0])
    part = olslib.ols(X[rows], y[rows], weights=weights[rows], cov=cov, **clusters[1])
    assert_allclose([*whole.coef, *whole.p, whole.r2], [*part.coef, *part.p, part.r2], rtol=1e-8)
    assert_allclose(whole.fitted, part.predict(X), atol=1e-10)
    assert whole.n == part.n


def total_loss(e, quantile):
    return np.where(e > 0, quantile * e, (quantile - 1) * e).sum()


@pytest.mark.parametrize("seed", range(24))
def test_lad_is_the_best_of_all_lines_through_two_points(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.integers(0, 5, (2, 10)) if seed % 2 else rng.normal(size=(2, 10))  # ties, or none
    x, y = (x / 10 + 2000, y / 10) if seed % 4 == 3 else (x, y)  # ties that rounding breaks
    quantile = rng.choice([0.2, 0.5, 0.5, 0.75])
    pairs = [(i, j) for i, j in combinations(range(10), 2) if x[i] != x[j]]
    lines = [y[i] + (y[j] - y[i]) / (x[j] - x[i]) * (x - x[i]) for i, j in pairs]
    fit = olslib.lad(x, y, quantile=quantile)
    best = min(total_loss(y - line, quantile) for line in lines)
    assert total_loss(y - fit.predict(x), quantile) == pytest.approx(
        best, rel=1e-12 if seed % 4 < 3 else 1e-10
    )
    assert np.count_nonzero(fit.residuals == 0) >= 2


@pytest.mark.parametrize("quantile", [0.02, 0.5, 0.8])
@pytest.mark.parametrize("decimals", [0, 12])
def test_lad_on_many_rows_matches_one_whole_linear_program(quantile, decimals):
    rng = np.random.default_rng(0)
    X = np.column_stack([np.ones(6000), rng.lognormal(size=6000), np.arange(6000) < 5])
    X, y = X.round(decimals), (X.sum(axis=1) + rng.standard_t(2, 6000) * X[:, 1]).round(decimals)
    best = -linprog(-y, A_eq=X.T, b_eq=[0, 0, 0], bounds=(quantile - 1, quantile)).fun
    fit = olslib.lad(X[:, 1:], y, quantile=quantile)
    assert total_loss(y - X @ fit.coef, quantile) == pytest.approx(best, rel=1e-10)


@pytest.mark.parametrize("height", [1e3, 1e9, 1e15, 1e30])
def test_lad_does_not_follow_an_outlier(data, height):
    X, y = data
    fit = olslib.lad(X, y)
    raised = y + height * (np.arange(len(y)) == fit.residuals.argmax())
    assert_allclose(olslib.lad(X, raised).coef, fit.coef, rtol=1e-11)


@pytest.mark.parametrize("cov", ["classical", "HC0", "HC1", "HC2", "HC3"])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("shared", [True, False])
def test_ols_many_is_ols_many_times(cov, intercept, shared):
    rng = np.random.default_rng(0)
    X, Y = rng.normal(3, 1, (8, 30, 2)), rng.normal(size=(8, 30))
    X[1, :, 1] = X[1, :, 0] + 1e-6 * X[1, :, 1]
    X[2] += 1e9
    X[3, 0] *= 1e4
    Y[4], Y[5] = 0.1, Y[5] * 1e-45
    many = olslib.ols_many(X[0] if shared else X, Y, intercept=intercept, cov=cov)
    for i, y in enumerate(Y):
        fit = olslib.ols(X[0 if shared else i], y, intercept=intercept, cov=cov)
        found = [*many.coef[i], *many.se[i], many.sigma[i]]
        assert_allclose(found, [*fit.coef, *fit.se, fit.sigma], rtol=1e-10)
        assert (many.n, many.df_resid) == (fit.n, fit.df_resid)


@pytest.mark.parametrize("cov", ["classical", "HC1", "HC3"])
@pytest.mark.parametrize("slope", [0, 0.5, 0.3])
def test_ols_many_finds_the_zeros_that_ols_does_in_discrete_data(cov, slope):
    rng = np.random.default_rng(0)
    X = rng.permuted(np.tile([0, 0, 1, 1, 1], (150, 1)), axis=1)
    Y = slope * X + rng.choice([-1, 1], X.shape)
    Y[0] = X[0] + [0, 0, 0, 0, 2.0**-50]  # not quite a perfect fit
    many = olslib.ols_many(X[:, :, None], Y, cov=cov)
    fits = [olslib.ols(x, y, cov=cov) for x, y in zip(X, Y, strict=True)]
    assert (many.coef == 0).any() and (many.sigma == 0).any()
    for name in ("coef", "se", "sigma"):
        assert_allclose(getattr(many, name), [getattr(fit, name) for fit in fits], rtol=1e-10)


def test_ols_many_fits_discrete_data_without_a_call_for_each(monkeypatch):
    calls = []
    monkeypatch.setattr(
        "olslib.estimators.ols", lambda *data, **how: calls.append(1) or olslib.ols(*data, **how)
    )
    rng, x = np.random.default_rng(0), np.arange(20) % 2
    assert (olslib.ols_many(x, rng.integers(2, size=(2000, 20))).coef == 0).sum() > 100
    olslib.ols_many(x + 2000, 1e4 + rng.normal(size=(200, 20)))  # nor data far from zero
    assert len(calls) < 10  # the perfect fits


@pytest.mark.parametrize("cov", ["classical", "HC1", "HC3"])
def test_ols_many_with_as_many_rows_as_coefficients(cov):
    many = olslib.ols_many({"x": [0, 1]}, [[1, 2.7], [0.1, 0.1]], cov=cov)
    assert_allclose(many.coef, [[1, 1.7], [0.1, 0]])
    assert not hasattr(many, "se") and not hasattr(many, "sigma")


@pytest.mark.parametrize(
    "x", [1e15 + np.arange(4), np.float32(1000) + np.float32([0, 1, 0, 1]) / 16384]
)
def test_ols_many_refuses_an_x_that_only_rounding_varies(x):
    for X in x, x[None, :, None]:
        with pytest.raises(olslib.InputError, match="does not vary"):
            olslib.ols_many(X, [[1, 2, 4, 7]])


@every_estimator
def test_input_is_neither_changed_nor_kept(estimate):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20, 2)), rng.normal(size=20)
    X_before, y_before = X.copy(), y.copy()
    fit = estimate(X, y)
    assert (X_before == X).all() and (y_before == y).all()
    X[:], y[:] = 0, 0
    references = weakref.ref(X), weakref.ref(y)
    del X, y
    gc.collect()
    assert [reference() for reference in references] == [None, None]
    assert repr(fit) == repr(estimate(X_before, y_before))


@every_estimator
def test_a_fit_cannot_be_written_to_and_can_be_saved(estimate, data):
    fit = estimate(*data)
    for values in fit.coef, fit.residuals:
        with pytest.raises(ValueError, match="read-only"):
            values[0] = 0
    assert repr(pickle.loads(pickle.dumps(fit))) == repr(fit)


@pytest.mark.parametrize("closeness", [1, 1e-7])
@pytest.mark.parametrize("cov", ["classical", "HC3", "cluster"])
@pytest.mark.parametrize("intercept", [True, False])
def test_extra_memory_is_at_most_about_the_size_of_x(closeness, cov, intercept):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200_000, 19)), rng.normal(size=200_000)
    X[:, 1] = X[:, 0] + closeness * X[:, 1]
    groups = np.arange(len(y)) % 50 if cov == "cluster" else None
    tracemalloc.start()
    olslib.ols(X, y, cov=cov, groups=groups, intercept=intercept)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    copies = 0 if closeness == 1 else 1 if intercept else 2  # only QR needs any
    assert peak < [0.5, 1.5, 2.6][copies] * X.nbytes


def test_importing_and_fitting_load_only_numpy_and_figures_load_on_demand():
    script = (
        "import sys, olslib; olslib.ols([1, 2, 3], [1, 3, 2]).se;"
        "assert not {'scipy', 'pandas', 'matplotlib'} & set(sys.modules);"
        "olslib.plot, olslib.explore"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
