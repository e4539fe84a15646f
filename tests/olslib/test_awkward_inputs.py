"""Inputs that make other regression tools give a wrong number with no warning."""

import datetime
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_allclose

import olslib
from olslib import InputError, ols

pytestmark = pytest.mark.filterwarnings("error")

x, y = np.arange(1, 7), np.array([1, 3, 2, 5, 4, 6])
z, g = np.array([1, 0, 0, 1, 1, 0]), [1, 1, 2, 2, 3, 3]
LINE, PLANE = [2 / 5, 31 / 35], [11 / 26, 23 / 26, -1 / 26]

MANY_COLUMNS = {
    "ols": lambda X, y: ols(X, y).coef,
    "iv": lambda X, y: olslib.iv(X, y, X).coef,
    "lad": lambda X, y: olslib.lad(X, y).coef,
}
ESTIMATORS = MANY_COLUMNS | {
    "by_moments": olslib.simple.by_moments,
    "by_calculus": olslib.simple.by_calculus,
    "by_correlation": olslib.simple.by_correlation,
    "worksheet": lambda x, y: [float((w := olslib.worksheet(x, y)).intercept), float(w.slope)],
}
every_estimator = pytest.mark.parametrize("estimate", ESTIMATORS.values(), ids=ESTIMATORS)

CONTAINERS = {
    "list": lambda v: v.tolist(),
    "tuple": lambda v: tuple(v.tolist()),
    "rows": lambda v: v[:, None].tolist(),
    "column": lambda v: v[:, None],
    "dict": lambda v: {"v": v.tolist()},
    "Series": pd.Series,
    "Index": pd.Index,
    "DataFrame": lambda v: pd.DataFrame({"v": v}),
    "nullable": lambda v: pd.Series(v, dtype="Int16"),
    "nullable frame": lambda v: pd.DataFrame({"v": v}, dtype="Float32"),
    "masked": lambda v: np.ma.array(v, mask=False),
    "strided": lambda v: np.repeat(v.astype(float), 2)[::2],
    "Fraction": lambda v: [Fraction(int(i)) for i in v],
    "Decimal": lambda v: [Decimal(int(i)) for i in v],
} | {
    dtype: lambda v, dtype=dtype: v.astype(dtype)
    for dtype in ["int8", "uint8", "uint64", "float16", "float32", ">f8", "longdouble", "object"]
}


@every_estimator
@pytest.mark.parametrize("hold", CONTAINERS.values(), ids=CONTAINERS)
def test_the_same_numbers_give_the_same_answer_in_any_container(estimate, hold):
    big_x, big_y = 20 * x, 20 * y  # their products overflow the small types
    assert_allclose(estimate(hold(big_x), hold(big_y)), estimate(20.0 * x, 20.0 * y), rtol=1e-13)


@pytest.mark.parametrize("stray", [".", "3,5", "$7", "n/a"])
def test_the_entry_that_made_a_column_text_is_the_one_shown(stray):
    with pytest.raises(InputError) as refusal:
        ols(x, pd.Series(["1", "3", "2", stray, "4", "6"]))
    assert f"'{stray}' in row 3 (counting from 0" in str(refusal.value)


def test_a_remedy_fits_the_mistake():
    with pytest.raises(InputError, match="regressors come before y"):
        ols(y, np.column_stack([x, z]))
    with pytest.raises(InputError, match="6 rows but y has 1"):
        ols(x, y.mean())


class LazyFrame:
    """Like polars' lazy table, it has columns but no data until it is collected."""

    columns = ["x"]

    def collect(self):
        return {"x": x}


@every_estimator
@pytest.mark.parametrize(
    "held, remedy",
    [
        (iter(x), "list or array"),
        (dict(enumerate(x)).values(), "list or array"),
        (scipy.sparse.csr_array(x[:, None]), "list or array"),
        (np.rec.fromarrays([x], names="v"), "real numbers"),
        (LazyFrame(), "list or array"),
    ],
)
def test_other_containers_are_refused_with_a_remedy(estimate, held, remedy):
    with pytest.raises(InputError, match=remedy):
        estimate(held, y)


@every_estimator
@pytest.mark.parametrize("unit", [1e-320, 1e-160, 1e-52, 1e51, 1e300])
def test_units_out_of_range_are_refused(estimate, unit):
    for arguments in (x * unit, y), (x, y * unit):
        with pytest.raises(InputError, match="Rescale.*1e-50 and 1e50"):
            estimate(*arguments)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_the_advice_on_dummies_keeps_a_missing_category_missing(dtype):
    column = pd.Series(list("abcabc"), dtype=dtype)
    with pytest.raises(InputError) as refusal:
        ols(column, y)
    advice = re.search(r"pd\.get_dummies\S*(?:, \w+=\S*)*\)", str(refusal.value))[0]
    assert_allclose(ols(eval(advice, {"pd": pd, "column": column}), y).coef, [3, 0.5, 1])
    column[4] = None
    for X in column, eval(advice, {"pd": pd, "column": column}):
        with pytest.raises(InputError, match="missing value in row 4"):
            ols(X, y)


def test_standard_errors_that_cancel_are_undefined_and_explained():
    fit = ols(pd.get_dummies(g, drop_first=True), y, cov="cluster", groups=g)
    for values in fit.se, fit.p, fit.conf_int(), fit.mean_interval([1, 0]):
        assert np.isnan(values).all()
    for shown in fit, olslib.compare(fit):
        assert "undefined where residuals cancel" in repr(shown)
    with pytest.raises(InputError, match="cancel"):
        fit.f_test("2")
    assert "undefined" not in repr(ols(x, y, cov="cluster", groups=g))


def test_the_names_in_r_are_matched_to_the_restrictions():
    fit = ols({"a": x, "b": z}, y)
    right = fit.f_test(["b", "a"], [1, 2])
    frame = pd.DataFrame({"a": [0, 1], "b": [1, 0]}, index=["b", "a"])
    for R in ["b", "a"], frame:
        for r in pd.Series({"a": 2, "b": 1}), {"a": 2, "b": 1}, pd.Series([1, 2]):
            assert fit.f_test(R, r) == right
    for R in ["b", "intercept"], [[0, 0, 1], [0, 1, 0]]:
        with pytest.raises(InputError, match="names in r"):
            fit.f_test(R, pd.Series({"a": 2, "b": 1}))


def test_the_intercept_is_there_unless_refused():
    assert_allclose(ols(x, 107 - y).coef, [106.6, -31 / 35])
    assert "uncentred R²" in repr(ols(x, 107 - y, intercept=False))


def test_a_column_of_ones():
    X = np.column_stack([np.ones(6), x])
    with pytest.raises(InputError, match='"x1" does not vary.*intercept=False'):
        ols(X, y)
    fit = ols(X, y, intercept=False)
    assert fit.r2 == pytest.approx(961 / 1225) and "uncentred" not in repr(fit)


def test_a_full_set_of_dummies_counts_as_an_intercept_and_a_distant_x_does_not():
    assert ols({"z": z, "w": 1 - z, "x": x}, y, intercept=False).r2 == pytest.approx(
        ols({"z": z, "x": x}, y).r2
    )
    assert not ols(x + 1.7e9, y, intercept=False).r2_is_centred


def test_dummies_count_as_an_intercept_if_they_cover_every_row_with_weight():
    rng = np.random.default_rng(0)
    dummies, outcome = np.eye(2)[rng.integers(2, size=20_000)], rng.normal(size=20_000)
    weights = rng.uniform(1, 2, 20_000)
    dummies[-1] = 0
    for last in (0, 1):
        weights[-1] = last
        fit = ols(dummies, outcome, intercept=False, weights=weights)
        assert fit.r2_is_centred == (last == 0)


@every_estimator
@pytest.mark.parametrize("value", [2, 0.1, 0, 1e40])
def test_a_constant_x(estimate, value):
    with pytest.raises(InputError, match="does not vary"):
        estimate([value] * 6, y)


@every_estimator
def test_an_x_that_varies_only_by_rounding(estimate):
    with pytest.raises(InputError, match="does not vary"):
        estimate([0.3, 0.1 + 0.2] * 3, y)


def dependencies(n):
    rng = np.random.default_rng(n)
    a, b, other = rng.normal(size=(3, n))
    start, duration = 1.7e9 + 1000 * a, 60 * b
    single = {"a": a.astype("float32"), "b": b.astype("float32")}
    dummies = {f"d{j}": np.arange(n) % 3 == j for j in range(3)}
    for columns in [
        dummies,
        {"a": a, "copy": a},
        {"a": a, "b": b, "mix": 0.1 * a + b / 3},
        {"celsius": 20 + a, "kelvin": 20 + a + 273.15},
        {"start": start, "end": start + duration, "duration": duration},
        {"duration": duration, "start": start, "end": start + duration},
        {"log_a": np.log(a * a), "log_b": np.log(b * b), "log_ratio": np.log(a * a / (b * b))},
        {"tiny": 1e-40 * a, "huge": 1e40 * a},
        single | {"total": single["a"] + single["b"]},
    ]:
        yield {"before": other} | columns | {"after": other**2}, list(columns)


@pytest.mark.parametrize("n", [8, 500, 100_000])
def test_every_dependency_is_refused_and_only_its_columns_are_named(n):
    for X, guilty in dependencies(n):
        for estimate in [*MANY_COLUMNS.values(), lambda X, _: olslib.leverage(pd.DataFrame(X))]:
            with pytest.raises(InputError, match="linearly dependent") as refusal:
                estimate(X, np.arange(n))
            assert [name for name in X if f'"{name}"' in str(refusal.value)] == guilty


def test_whole_numbers_in_single_precision_are_taken_as_exact():
    assert_allclose(ols((x + 1.6e7).astype("float32"), y).coef[1], 31 / 35)


MISSING = {
    "NaN": [1, 3, np.nan, 5, 4, 6],
    "None": [1, 3, None, 5, 4, 6],
    "infinite": [1, 3, -np.inf, 5, 4, 6],
    "NA": pd.Series([1, 3, None, 5, 4, 6], dtype="Int64"),
    "NA in a list": [1, 3, pd.NA, 5, 4, 6],
    "NA in a frame": pd.DataFrame({"v": [1, 3, None, 5, 4, 6]}, dtype="Float64"),
    "NaN in a frame": pd.DataFrame({"v": [1, 3, None, 5, 4, 6]}),
    "NaT": [1, 3, pd.NaT, 5, 4, 6],
    "Decimal": [1, 3, Decimal("NaN"), 5, 4, 6],
    "blank": [1, 3, "", 5, 4, 6],
    "mask": np.ma.masked_equal(y, 2),
    "masked rows": list(np.ma.masked_equal(y[:, None], 2)),
}


@every_estimator
@pytest.mark.parametrize("gappy", MISSING.values(), ids=MISSING)
def test_a_missing_value_is_refused_with_its_row(estimate, gappy):
    for arguments in (x, gappy), (gappy, y):
        with pytest.raises(InputError, match="(missing|infinite) value.* row 2"):
            estimate(*arguments)


@pytest.mark.parametrize("gappy", MISSING.values(), ids=MISSING)
def test_so_is_one_in_any_other_argument(gappy):
    for call in [
        lambda: ols(x, y, weights=gappy),
        lambda: ols(x, y, cov="cluster", groups=gappy),
        lambda: ols(x, y).predict(gappy),
        lambda: olslib.iv(x, y, gappy),
        lambda: olslib.leverage(gappy),
        lambda: olslib.ols_many(gappy, [y]),
        lambda: olslib.matrix.projection(gappy),
    ]:
        with pytest.raises(InputError, match="row 2"):
            call()


def test_without_the_missing_row():
    assert_allclose(ols(np.delete(x, 2), np.delete(y, 2)).coef, [32 / 43, 73 / 86])


def test_a_fault_is_placed_by_column_and_label():
    X = pd.DataFrame({"a": x, "b": [1, 2, 3, None, None, 1]}, index=list("uvwxyz"))
    with pytest.raises(InputError, match=r'"b".* row 3 \(.*label is x\) and 1 more'):
        ols(X, y)


@pytest.mark.parametrize(
    "groups, cause",
    [
        ([1, 1, 2, 2, np.nan, np.nan], "missing label in row 4"),
        (["a", "a", "b", "b", np.nan, " "], "missing label in row 4.* 1 more"),
        (pd.Categorical(["a", "a", "b", "b", None, "c"]), "missing label in row 4"),
        ([1] * 6, "at least two clusters"),
        ([1, 2], "6 rows but groups has 2"),
        (np.ones((6, 2)), "one column"),
        (None, "go together"),
    ],
)
def test_bad_groups(groups, cause):
    with pytest.raises(InputError, match=cause):
        ols(x, y, cov="cluster", groups=groups)


@pytest.mark.parametrize(
    "groups",
    [
        list("aabbcc"),
        {"g": g},
        [1, 1, "1", "1", 2.5, 2.5],
        pd.Categorical(g, [3, 2, 1, 9]),
        np.add(g, 2**60),
    ],
)
def test_any_labels_serve_as_groups(groups):
    assert_allclose(*(ols(x, y, cov="cluster", groups=labels).se for labels in (groups, g)))


@every_estimator
def test_indexes_that_differ(estimate):
    with pytest.raises(InputError, match="indexes of . and y differ"):
        estimate(pd.DataFrame({"x": x}), pd.Series(y).sort_values())


def test_indexes_are_compared_in_every_argument():
    ordered, shuffled = pd.Series(x), pd.Series(y).sort_values()
    for call in [
        lambda: ols({"a": ordered, "b": shuffled}, y),
        lambda: ols({"a": z, "b": ordered}, shuffled),
        lambda: ols(x, ordered, weights=shuffled),
        lambda: ols(x, ordered, cov="cluster", groups=shuffled),
        lambda: olslib.iv(x, ordered, shuffled),
        lambda: olslib.iv(ordered, y, shuffled),
        lambda: ols(x, y).prediction_interval(ordered, weights=shuffled),
        lambda: olslib.matrix.by_normal_equations(ordered, shuffled),
    ]:
        with pytest.raises(InputError, match="indexes"):
            call()


@every_estimator
def test_unix_times(estimate):
    expected = estimate(x, y**2)
    intercept, slope = estimate(x + 1.7e9, y**2)
    assert_allclose([intercept, slope], [expected[0] - 1.7e9 * expected[1], expected[1]], 1e-13)


@every_estimator
@pytest.mark.parametrize(
    "column, remedy",
    [
        (pd.Series(pd.date_range("2020-01-01", periods=6)), "days"),
        (pd.Series(pd.date_range("2020-01-01", periods=6, tz="UTC")), "days"),
        (pd.Series(pd.to_timedelta(x, unit="D")), "days"),
        ([datetime.date(2020, 1, day) for day in x], "days"),
        (list("abcabc"), "get_dummies"),
        ([1, 2, 3, "4,5", 5, 6], "'4,5' in row 3.*to_numeric"),
        (pd.DataFrame({"region": pd.Categorical(g)}), "get_dummies"),
        (x + 1j, "real number"),
        ("wage", "must hold the data"),
        (set(x), "must hold the data"),
        ([], "no rows"),
        ([[1, 2], [3]], "differ in length"),
        (x[:5], "5 rows but y has 6"),
    ],
)
def test_what_is_not_a_column_of_numbers(estimate, column, remedy):
    with pytest.raises(InputError, match=remedy):
        estimate(column, y)


@pytest.mark.parametrize("hold", [dict, pd.DataFrame])
def test_booleans_beside_numbers(hold):
    assert_allclose(ols(hold({"x": x, "z": z == 1}), y).coef, PLANE)


@every_estimator
def test_a_broadcast_y(estimate):
    with pytest.raises(InputError, match="broadcasting"):
        estimate(x, y[:, None] + np.zeros(6))


def test_too_few_rows_and_just_enough():
    with pytest.raises(InputError, match="3 rows cannot determine 4"):
        ols(np.eye(3), [1, 2, 3])
    fit = ols([1, 2], [1, 3], cov="HC3")
    assert fit.coef.tolist() == [-1, 2]
    assert "none, because n = k" in repr(fit)
    for ask in [lambda: fit.se, lambda: fit.p, lambda: fit.sigma, lambda: fit.cov, fit.conf_int]:
        with pytest.raises(InputError, match="as many coefficients as rows"):
            ask()


@every_estimator
def test_a_constant_y(estimate):
    assert list(estimate(x, [0.1] * 6)) == [0.1, 0]


def test_a_constant_y_has_no_r2():
    assert "R² = undefined" in repr(ols(x, [0.1] * 6))


@pytest.mark.parametrize("cov", ["HC2", "HC3"])
@pytest.mark.parametrize("response", [y, 2 * x])
def test_leverage_one(cov, response):
    with pytest.raises(InputError, match="leverage one in row 5"):
        ols({"x": x, "last": x == 6}, response, cov=cov)


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: ols(x, y, weights=[1, 1, -1, 1, 1, 1]), "negative value in row 2"),
        (lambda: ols(x, y, weights=[0] * 6), "0 rows with weight"),
        (lambda: ols(x, y, weights=[1, 0, 0, 0, 0, 0]), "1 rows with weight cannot"),
        (lambda: ols(x, y, groups=g), "go together"),
        (lambda: ols(x, y, cov="robust"), "must be one of"),
        (lambda: ols(x, y, intercept="no"), "True or False"),
        (lambda: ols([x, z], y), "column_stack"),
        (lambda: ols(np.ones((2, 5000)), [1, 2]), "between 1 and 4000"),
        (lambda: ols(pd.DataFrame({"a": x})[["a", "a"]], y), 'two columns called "a"'),
        (lambda: ols({"intercept": x}, y), "Rename"),
        (lambda: ols(x * 1e-200, y * 1e200), "Rescale"),
        (lambda: ols(x * 1e200, y * 1e-200), "Rescale"),
        (lambda: ols(x, y).conf_int(95), "between 0 and 1"),
        (lambda: ols(x, y).f_test([1]), "one column for each"),
        (lambda: ols(x, y).f_test(["z"]), 'no coefficient "z"'),
        (lambda: ols(x, y).f_test([[0, 1], [0, 2]]), "singular"),
        (lambda: ols(x, y).f_test([0, 1], [1, 2]), "one for each row"),
        (lambda: ols(x, y, cov="cluster", groups=z).f_test(np.eye(2)), "too few clusters"),
        (lambda: ols(x, y, weights=x).prediction_interval(7), "Pass weights"),
        (lambda: olslib.lad(x, y, quantile=1), "between 0 and 1"),
        (lambda: olslib.iv(x, y, 0 * x), '"z" does not vary'),
        (lambda: olslib.iv({"x": x, "z": z}, y, z), "at least as many"),
        (lambda: olslib.iv(x, y, [1, 0, 0, 0, 0, 1]), 'first stage is zero.*"x"'),
        (lambda: olslib.ols_many(x, y), "replications, n"),
        (lambda: olslib.ols_many([x, x], [y, y]), r"x\[:, :, None\]"),
        (lambda: olslib.ols_many(np.c_[x, 0 * x].T[..., None], [y, y]), "replication 1.*not vary"),
        (lambda: olslib.ols_many(x, [y], cov="cluster"), "does not cluster"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_prediction_at_a_single_value():
    assert_allclose(ols(x, y).predict(7), [6.6])


@pytest.mark.parametrize(
    "new",
    [
        [7, 1],
        [[7, 1]],
        {"z": 1, "x": 7},
        pd.DataFrame({"note": ["unused"], "z": [1], "x": [7]}),
        pd.Series({"z": 1, "x": 7}),
        pd.DataFrame({"z": [1], "x": [7]}).iloc[0],
    ],
)
def test_prediction_matches_columns_by_name(new):
    assert_allclose(ols({"x": x, "z": z}, y).predict(new), [np.dot(PLANE, [1, 7, 1])])


def test_a_single_value_in_a_dict_serves_every_row():
    assert_allclose(ols({"x": x, "z": z}, y).predict({"z": 0, "x": [0, 1]}), [11 / 26, 34 / 26])


def test_prediction_refuses_the_wrong_columns():
    fit = ols({"x": x, "z": z}, y)
    with pytest.raises(InputError, match='no column "z"'):
        fit.predict({"x": 7, "w": 1})
    with pytest.raises(InputError, match="3 columns, but the fit has 2"):
        fit.predict([[1, 7, 1]])


def test_default_names_are_matched_too():
    fit = ols(np.column_stack([x, z]), y)
    assert_allclose(fit.predict({"x2": 1, "x1": 7}), fit.predict([7, 1]))


def test_restrictions_are_matched_by_name():
    fit = ols({"x": x, "z": z}, y)
    for named, matrix in [
        ("z", [0, 0, 1]),
        (["z", "x"], [[0, 0, 1], [0, 1, 0]]),
        ({"z": -1, "x": 2}, [0, 2, -1]),
        (pd.Series({"z": -1, "x": 2}), [0, 2, -1]),
        (pd.DataFrame({"z": [1, 0], "x": [1, 1]}), [[0, 1, 1], [0, 1, 0]]),
    ]:
        assert_allclose(fit.f_test(named, 1), fit.f_test(matrix, 1))
