"""The estimators: least squares and its sandwich, two stages, many fits at once, and LAD."""

from types import SimpleNamespace

import numpy as np

from olslib import inputs, solver
from olslib.fit import Fit, LinearFit
from olslib.inputs import Array, Data, Design, InputError, quoted
from olslib.solver import Restated, blocks, fit_together, orthonormal, refine, solve, triangle


def ols(
    X: Data,
    y: Data,
    *,
    intercept: bool = True,
    weights: Data = None,
    cov: str = "classical",
    groups: Data = None,
) -> Fit:
    """Fit y on the columns of X by least squares: b = (X'X)⁻¹X'y (6.20).

    X is one column or many: a list, array, Series, DataFrame or dict of columns. A column of
    ones is put first unless `intercept=False`. `weights` are inverse variances, and give
    b = (X'WX)⁻¹X'Wy (12.15). `cov` chooses the standard errors (chapter 14): "classical", "HC0"
    to "HC3", or "cluster" with each row's cluster in `groups`.

    >>> ols({"x": [4, 2, 4, 3, 5, 7, 4, 9]}, [2, 1, 5, 3, 6, 4, 2, 7])
    OLS regression of y
               estimate  std. error     t      p  95% low  95% high
    ---------------------------------------------------------------
    intercept  0.338028     1.29271  0.26  0.802   -2.825     3.501
    x          0.718310    0.248782  2.89  0.028   0.1096     1.327
    ---------------------------------------------------------------
    n = 8, n - k = 6, sigma = 1.48229, R² = 0.5815, adjusted = 0.5117
    Standard errors: classical (equal variances).
    """
    design = Design(X, y, intercept, weights, cov, groups)
    n, k, w = design.n, design.k, design.w
    restated = Restated(design)  # centre the data, add up X'X and X'y, and factorise X'X
    XtX_inverse, Xty = restated.R_inv @ restated.R_inv.T, restated.Xty  # (9.9)

    b = XtX_inverse @ Xty  # (6.20)
    b, e, T = refine(design, restated, b)  # find e = y - Xb, repair rounding, undo the centring
    ssr = e @ (w * e) if design.weighted else e @ e
    sigma = np.sqrt(ssr / max(n - k, 1))  # (11.14)
    # The variance of b is kept as V = LL', because multiplying that out would cost digits.
    if design.cov == "classical" or n == k:
        L = sigma * T  # V = σ̂²(X'X)⁻¹ (11.15)
    else:
        L = restated.A @ sandwich(design, restated, restated.R_inv, e)
    return Fit("WLS" if design.weighted else "OLS", design, b, e, T, sigma, L)


def sandwich(design: Design, X: Restated | Array, T: Array, e: Array) -> Array:
    """V = (X'X)⁻¹ (Σ e_i² x_i x_i') (X'X)⁻¹ (14.5), returned as an L with V = LL'."""
    bread = T @ T.T  # (X'X)⁻¹ (9.9)
    e, one_minus_h = solver.residuals_and_leverage(design, X, T, e)  # with weights, e_i is w_i e_i
    if design.groups is None:
        R = triangle(X, e / np.sqrt(shrinkage(design, one_minus_h)))  # R'R = Σ e_i² x_i x_i'
    else:  # one term for each cluster (14.9)
        n, k, G = design.n, design.k, design.clusters or 0
        sums = np.zeros((design.groups.max() + 1, k))
        for rows in blocks(len(e)):
            np.add.at(sums, design.groups[rows], X[rows] * e[rows, None])
        R = triangle(sums, np.ones(len(sums))) * np.sqrt(G / (G - 1) * (n - 1) / (n - k))
    return bread @ R.T  # the meat is R'R, so LL' = bread · meat · bread


def shrinkage(design: Design, one_minus_h: Array) -> Array | float:
    """What e_i² is divided by, since residuals are smaller than errors: the table after (14.7)."""
    n, k = design.n, design.k
    return {"HC0": 1, "HC1": (n - k) / n, "HC2": one_minus_h, "HC3": one_minus_h**2}[design.cov]


def iv(
    X: Data,
    y: Data,
    Z: Data,
    *,
    intercept: bool = True,
    weights: Data = None,
    cov: str = "classical",
    groups: Data = None,
) -> Fit:
    """Two-stage least squares: b = (X̂'X̂)⁻¹X̂'y (16.12), where X̂ is the fit of X on Z.

    Z holds the instruments, and those columns of X that need none. The options are those of `ols`,
    and the intercept goes into both X and Z. The residuals are y - Xb, so R² can be negative.

    >>> iv([1, 2, 3, 4, 5, 6], [2, 4, 3, 6, 5, 7], [0, 0, 0, 1, 1, 1]).coef
    array([1., 1.])
    """
    design = Design(X, y, intercept, weights, cov, groups)
    instruments = Design(Z, y, intercept, weights, cov, groups, role="Z")
    inputs.same_rows({"X": design.X, "Z": instruments.X}, {"X": X, "Z": Z})
    n, k, w = design.n, design.k, design.w
    if instruments.k < k:
        raise InputError("Z needs at least as many columns as X. Add X's exogenous columns to it.")
    # To keep the digits, X and Z are made orthonormal, and y gives up its OLS fit until the end.
    b_ols, y, A = solve(design)
    X, Z = orthonormal(design), orthonormal(instruments)
    first_stage = Z.T * w @ X  # (Z'Z)⁻¹Z'X, since Z'Z = I
    _, correlations, directions = np.linalg.svd(first_stage)
    if correlations[-1] < 1e-10:
        shares = abs(A @ directions[-1]) / np.linalg.norm(A, axis=1)
        names = [design.names[j] for j in range(design.intercept, k) if shares[j] > 1e-6]
        raise InputError(f"The first stage is zero for {quoted(names)}. Find relevant instruments.")
    X_hat = Z @ first_stage
    T = directions.T / correlations  # (X̂'X̂)⁻¹ = TT'
    b = T @ (T.T @ (X_hat.T @ (w * y)))  # (16.12)
    e = y - X @ b
    sigma = np.sqrt(e @ (w * e) / max(n - k, 1))
    L = sigma * T if design.cov == "classical" or n == k else sandwich(design, X_hat, T, e)
    return Fit("2SLS", design, b_ols + A @ b, e, A @ T, sigma, A @ L)


def leverage(X: Data, *, intercept: bool = True) -> Array:
    """The leverages h_i = x_i'(X'X)⁻¹x_i (7.12): the diagonal of P, without forming P.

    >>> leverage([1, 2, 3, 4, 5]).round(2)
    array([0.6, 0.3, 0.2, 0.3, 0.6])
    """
    Q = orthonormal(Design(X, inputs.NO_Y, intercept))
    return np.vecdot(Q, Q).clip(max=1)  # P = QQ' (9.8)


def ols_many(X: Data, Y: Data, *, intercept: bool = True, cov: str = "classical") -> Data:
    """Fit `ols` to every row of Y, which has shape (replications, n).

    X is shared by all the fits, or has shape (replications, n, columns). `cov` is "classical" or
    "HC0" to "HC3". The result's `coef`, `se` and `sigma` have one row for each fit.

    >>> ols_many([0, 1, 2], [[1, 3, 5], [0, 2, 1]]).coef.round(2)
    array([[1. , 2. ],
           [0.5, 0.5]])
    """
    if str(cov).lower() == "cluster":
        raise InputError("ols_many does not cluster. Call ols in a loop.")
    Y = inputs.numbers(inputs.as_array(Y, "Y")[..., None], "Y")[..., 0]
    shared = isinstance(X, dict) or inputs.as_array(X, "X").ndim < 3
    if Y.ndim != 2 or (np.shape(X) == Y.shape != Y.T.shape) or (not shared and len(X) != len(Y)):
        remedy = "Y must be (replications, n). For one regressor drawn afresh, pass x[:, :, None]."
        raise InputError(f"X has shape {np.shape(X)} and Y has shape {Y.shape}. {remedy}")
    design = Design(X if shared else X[0], Y[0], intercept, cov=cov)
    n, k = design.n, design.k
    stack = design.X[None] if shared else inputs.numbers(X, "X")
    batches = blocks(len(Y), 50_000 // (n * k) + 1)
    parts = [fit_together(design, stack if shared else stack[i], Y[i], shrinkage) for i in batches]
    coef, se, sigma = map(np.concatenate, zip(*parts, strict=True))
    for i in np.flatnonzero(np.isnan(sigma)):
        try:
            fit = ols(X if shared else X[i], Y[i], intercept=intercept, cov=cov)
        except InputError as refusal:
            raise InputError(f"In replication {i}: {refusal}") from None
        coef[i] = fit.coef
        if n > k:
            se[i], sigma[i] = fit.se, fit.sigma
    errors = {"se": se, "sigma": sigma} if n > k else {}
    return SimpleNamespace(names=design.names, coef=coef, n=n, df_resid=n - k, **errors)


def lad(X: Data, y: Data, *, intercept: bool = True, quantile: float = 0.5) -> LinearFit:
    """Minimise Σ|y_i - x_i'b| (15.2), or fit another quantile τ of y.

    A positive residual costs τ times its size, and a negative one 1 - τ times. The fit passes
    through k of the points. Where several fits tie, one of them is returned.

    >>> lad([4, 2, 4, 3, 5, 7, 4, 9], [2, 1, 5, 3, 6, 4, 2, 7]).coef * 7
    array([-5.,  6.])
    """
    from scipy.optimize import linprog

    design = Design(X, y, intercept)
    tau = inputs.proportion(quantile, "quantile")
    Q = np.round(orthonormal(design) * np.sqrt(design.n), 10)  # so that ties fall alike
    _, e, _ = solve(design)
    wrong = e != 0
    for _ in range(20):
        # linprog keeps seven digits, so we rescale the residuals until none is on the wrong side.
        size = np.median(abs(e[wrong])) if wrong.any() else 1
        scaled = np.round(np.clip(e / size, -1e6, 1e6), 9)
        # The dual of (15.5): points above the fit pull with τ, those below with τ - 1.
        dual = linprog(-scaled, A_eq=Q.T, b_eq=0 * Q[0], bounds=(tau - 1, tau), method="highs-ipm")
        if not dual.success:
            break
        on_the_fit = _corner(Q, scaled + Q @ dual.eqlin.marginals)
        b, e, T = solve(Design(design.X, design.y, intercept, weights=on_the_fit))
        e[on_the_fit > 0] = 0
        rounding = 4e-15 * np.median(abs(design.X) @ abs(b[design.intercept :]) + abs(design.y))
        wrong = (abs(np.where(e > 0, tau, tau - 1) - dual.x) > 1e-7) & (abs(e) > rounding)
        if not wrong.any():
            return LinearFit("LAD" if tau == 0.5 else f"Quantile {tau:g}", design, b, e, T)
    raise InputError("No exact fit was found. Look for extreme values in X, and rescale them.")


def _corner(Q: Array, e: Array) -> Array:
    """Weights of 1 on k independent rows with e = 0. Where fits tie, slide along to gain them."""
    weights, free = np.zeros(len(e)), np.eye(Q.shape[1])
    while free.size:
        direction, free = free[:, 0], free[:, 1:]
        rates = Q @ direction
        moving = np.flatnonzero(np.abs(rates) > 1e-7 * np.abs(rates).max())
        distances = (np.abs(e[moving]) + 1e-8) / np.abs(rates[moving])
        row = moving[distances.astype(np.float32).argmin()]  # noise must not break a tie
        e = e - rates * (e[row] / rates[row])
        free = free - np.outer(direction, Q[row] @ free / rates[row])
        weights[row] = 1
    return weights
