"""Every option, beside an independent implementation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import olslib

sm = pytest.importorskip("statsmodels.api")

rng = np.random.default_rng(0)
N = 5000  # more than one block of rows
X = rng.normal(2, 1, (N, 3))
Y = X @ [0.05, -0.02, 0] + rng.normal(size=N) * X[:, 0]
WEIGHTS, GROUPS = rng.uniform(0.2, 3, N), rng.integers(30, size=N)
COVS = ["classical", "HC0", "HC1", "HC2", "HC3", "cluster"]


def their_fit(y, X, weights, cov):
    model = sm.WLS(y, X, 1.0 if weights is None else weights)
    keywords = {"groups": GROUPS} if cov == "cluster" else None
    return model.fit(cov_type=cov.replace("classical", "nonrobust"), cov_kwds=keywords, use_t=True)


@pytest.mark.parametrize("cov", COVS)
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize("intercept", [True, False])
def test_ols(cov, weights, intercept):
    full = sm.add_constant(X) if intercept else X
    groups = GROUPS if cov == "cluster" else None
    ours = olslib.ols(X, Y, intercept=intercept, weights=weights, cov=cov, groups=groups)
    theirs = their_fit(Y, full, weights, cov)
    R = np.eye(full.shape[1])[-2:]
    test, their_test = ours.f_test(R, [0.01, 0]), theirs.f_test((R, [0.01, 0]))
    predicted = theirs.get_prediction(full[:6], weights=np.full(6, 2.0))
    if cov == "cluster":  # statsmodels has G - 1 degrees of freedom everywhere but here
        predicted.dist_args = (29,)
    for found, right in [
        (ours.coef, theirs.params),
        (ours.se, theirs.bse),
        (ours.cov, theirs.cov_params()),
        (ours.t, theirs.tvalues),
        (ours.p, theirs.pvalues),
        (ours.conf_int(0.9), theirs.conf_int(0.1)),
        (ours.fitted, theirs.fittedvalues),
        (ours.residuals, theirs.resid),
        ([ours.r2, ours.adjusted_r2], [theirs.rsquared, theirs.rsquared_adj]),
        ([ours.sigma**2, ours.ssr, ours.df_resid], [theirs.scale, theirs.ssr, theirs.df_resid]),
        ([test.statistic, test.p], [their_test.fvalue, their_test.pvalue]),
        (ours.predict(X[:6]), predicted.predicted_mean),
        (ours.mean_interval(X[:6]), predicted.conf_int()),
        (ours.prediction_interval(X[:6], weights=2), predicted.conf_int(obs=True)),
    ]:
        assert_allclose(found, right, rtol=1e-8, atol=1e-13)


@pytest.mark.parametrize("cov", COVS)
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
def test_iv(cov, weights):
    Z = np.column_stack([X[:, 1:], X[:, :1] + np.random.default_rng(1).normal(size=(N, 2))])
    groups = GROUPS if cov == "cluster" else None
    ours = olslib.iv(X, Y, Z, weights=weights, cov=cov, groups=groups)
    full = sm.add_constant(X)
    stage = [their_fit(x, sm.add_constant(Z), weights, "classical").fittedvalues for x in full.T]
    stage = np.column_stack(stage)
    coef = their_fit(Y, stage, weights, "classical").params
    # This y gives the second stage the same coefficients, but the residuals y - Xb.
    theirs = their_fit(stage @ coef + Y - full @ coef, stage, weights, cov)
    assert_allclose(ours.coef, coef, rtol=1e-8)
    assert_allclose(ours.cov, theirs.cov_params(), rtol=1e-8)
    assert_allclose(ours.residuals, Y - full @ coef, atol=1e-10)
    assert_allclose(ours.predict(X), full @ coef, atol=1e-10)


def test_iv_with_one_degree_of_freedom():
    x, y = X[:3, 0], Y[:3]
    assert_allclose(olslib.iv(x, y, x).se, sm.OLS(y, sm.add_constant(x)).fit().bse)


@pytest.mark.parametrize("intercept", [True, False])
def test_leverage(intercept):
    theirs = sm.OLS(Y, sm.add_constant(X) if intercept else X).fit().get_influence()
    assert_allclose(olslib.leverage(X, intercept=intercept), theirs.hat_matrix_diag, rtol=1e-10)


@pytest.mark.parametrize("quantile", [0.1, 0.5, 0.9])
def test_quantiles(quantile):
    theirs = sm.QuantReg(Y, sm.add_constant(X)).fit(quantile, p_tol=1e-9, max_iter=5000)
    assert_allclose(olslib.lad(X, Y, quantile=quantile).coef, theirs.params, atol=1e-4)


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_few_dozen_columns_in_many_blocks(order):
    rng = np.random.default_rng(0)
    X = np.asarray(rng.normal(5, size=(7001, 24)), order=order)
    y, weights = X.sum(axis=1) + rng.normal(size=7001), rng.uniform(1, 2, size=7001)
    ours, theirs = olslib.ols(X, y, weights=weights), sm.WLS(y, sm.add_constant(X), weights).fit()
    np.testing.assert_allclose([ours.coef, ours.se], [theirs.params, theirs.bse], rtol=1e-9)
