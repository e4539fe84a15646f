"""What the estimators return: estimates, the inference that follows, and their tables."""

from functools import partial
from typing import NamedTuple

import numpy as np

from olslib import inputs, solver
from olslib.inputs import Array, Data, Design, InputError, proportion, quoted
from olslib.tables import Table, fixed, significant

CANCELLED = "A standard error is undefined where residuals cancel, as for a cluster's own dummy."


class FTest(NamedTuple):
    statistic: float
    p: float
    df_num: int
    df_den: int

    def __repr__(self) -> str:
        p = "< 0.001" if self.p < 0.001 else f"= {fixed(self.p, 3)}"
        return f"F({self.df_num}, {self.df_den}) = {fixed(self.statistic, 4)}, p {p}"


class LinearFit:
    def __init__(self, method: str, design: Design, b: Array, e: Array, T: Array) -> None:
        b.flags.writeable = e.flags.writeable = False
        self.method, self.names = method, design.names
        self.n, self.df_resid = design.n, design.n - design.k
        self.coef, self._T = b, T
        self.fitted, self.residuals = design.y - e, e
        self._y, self._y_name = design.y.copy(), design.y_name
        self._w, self._weighted = design.w, design.weighted
        named = bool(inputs.named_parts(design.given_X))
        self._rows = partial(inputs.new_rows, design.names, design.intercept, named)

    def __repr__(self) -> str:
        return repr(_table(self))

    def _repr_html_(self) -> str:
        return _table(self)._repr_html_()

    def predict(self, X_new: Data) -> Array:
        """The fitted values x'b at new rows. Named columns are matched by name."""
        return self._rows(X_new) @ self.coef


class Fit(LinearFit):
    """A least-squares fit. It prints as a regression table.

    `names`, `coef`, `se`, `t` and `p` have one entry for each coefficient, the intercept first,
    and `cov` is their covariance matrix. `fitted` and `residuals` have one entry for each row.
    `n`, `df_resid` = n - k, `ssr`, `sigma` = √(SSR / (n - k)), `r2` = 1 - SSR / TSS and
    `adjusted_r2` describe the whole fit. R² is NaN when y does not vary, and is uncentred
    (TSS = Σy²) when no combination of the columns is constant.
    """

    def __init__(
        self, method: str, design: Design, b: Array, e: Array, T: Array, sigma: float, L: Array
    ) -> None:
        super().__init__(method, design, b, e, T)
        self.cov_type, self.clusters = design.cov, design.clusters
        self.df_test = design.clusters - 1 if design.clusters else self.df_resid
        self.r2_is_centred = design.intercept or _spans_a_constant(design)
        self.ssr, self._L = float(sigma**2 * self.df_resid), L

    @property
    def sigma(self) -> float:
        if self.df_resid == 0:
            raise InputError("With as many coefficients as rows, there are no standard errors.")
        return (self.ssr / self.df_resid) ** 0.5

    @property
    def se(self) -> Array:
        return self._se_of(None)

    @property
    def r2(self) -> float:
        dy = solver.deviations(self._y, self._w) if self.r2_is_centred else self._y
        tss = float(self._w @ dy**2)
        r2 = 1 - self.ssr / tss if tss > 0 else np.nan  # (7.10)
        return r2 if self.method == "2SLS" else max(r2, 0.0)

    @property
    def adjusted_r2(self) -> float:
        return 1 - (1 - self.r2) * (self.n - self.r2_is_centred) / (self.df_resid or np.nan)

    @property
    def cov(self) -> Array:
        return self._L @ self._L.T if self.sigma else np.zeros_like(self._T)

    @property
    def t(self) -> Array:
        return self.coef / np.where(self.se > 0, self.se, np.nan)  # (13.6), with β = 0

    @property
    def p(self) -> Array:
        from scipy.special import stdtr

        return 2 * stdtr(self.df_test, -np.abs(self.t))

    def conf_int(self, level: float = 0.95) -> Array:
        """Confidence intervals b ± t·se (13.7), as one row (low, high) for each coefficient."""
        return self._interval(self.coef, self.se, level)

    def mean_interval(self, X_new: Data, level: float = 0.95) -> Array:
        """Confidence intervals for the mean of y at new rows: x'b ± t·√(x'Vx), V being `cov`."""
        X = self._rows(X_new)
        return self._interval(X @ self.coef, self._se_of(X), level)

    def prediction_interval(self, X_new: Data, level: float = 0.95, weights: Data = None) -> Array:
        """Intervals for a new y at each new row: x'b ± t·√(x'Vx + σ²/w) (Result 13.4).

        They rest on normal errors of variance σ²/w. A weighted fit needs the new rows' weights w.
        """
        X = self._rows(X_new)
        w = inputs.checked_weights(1 if weights is None else weights)
        if (weights is None and self._weighted) or w.min() == 0:
            raise InputError("Pass weights=, all positive: a new row's variance is σ² / weight.")
        if len(w) > 1:
            inputs.same_rows({"X_new": X, "weights": w}, {"X_new": X_new, "weights": weights})
        se = np.sqrt(self._se_of(X) ** 2 + self.sigma**2 / w)
        return self._interval(X @ self.coef, se, level)

    def f_test(self, R: Data, r: Data = 0) -> FTest:
        """Test the q restrictions Rβ = r: F = g'(σ̂²V)⁻¹g / q (13.13), where g = Rb - r.

        σ̂²V is R·cov·R', robust if `cov` is. R has a row for each restriction and a column for each
        coefficient. It may also be a list of coefficients' names, or a dict like {"a": 1, "b": -1}.
        """
        from scipy.special import fdtrc

        R, r = inputs.restrictions(R, r, self.names)
        g = R @ self.coef - r  # (13.9)
        q, se = len(R), self._se_of(R)
        if (se > 0).all() and q < (self.clusters or np.inf):
            # σ̂²V = (RL)(RL)', so the shortest z with RLz = g has z'z = g'(σ̂²V)⁻¹g.
            z, _, rank, _ = np.linalg.lstsq(R @ self._L / se[:, None], g / se, rcond=1e-13)
            if rank == q:
                F = float(z @ z / q)  # (13.13)
                return FTest(F, float(fdtrc(q, self.df_test, F)), q, self.df_test)
        why = "a row of R adds nothing, residuals vanish or cancel, or there are too few clusters"
        raise InputError(f"These restrictions cannot be tested, because V is singular: {why}.")

    def _se_of(self, A: Array | None) -> Array:
        """The standard errors of Ab (11.10), or of b. NaN where the sandwich's terms cancel."""
        L, T = (self._L, self._T) if A is None else (A @ self._L, A @ self._T)
        variances = np.vecdot(L, L)
        variances[variances < 1e-20 * self.sigma**2 * np.vecdot(T, T)] = np.nan
        return np.sqrt(variances)

    def _interval(self, middle: Array, se: Array, level: float) -> Array:
        from scipy.special import stdtrit

        t_star = -stdtrit(self.df_test, (1 - proportion(level, "level")) / 2)
        return np.column_stack([middle - t_star * se, middle + t_star * se])


def _spans_a_constant(design: Design) -> bool:
    """Whether the columns hold an intercept of their own, such as a full set of dummies."""
    if (design.X[0] == design.X).all(axis=0).any():
        return True
    X = solver.Restated(design)
    b = X.R_inv @ (X.R_inv.T @ sum(design.w[rows] @ X[rows] for rows in X.blocks))  # of ones on X
    return sum(design.w[i] @ (1 - X[i] @ b) ** 2 for i in X.blocks) < 1e-24 * design.w.sum()


def _table(fit: LinearFit) -> Table:
    title, estimates = f"{fit.method} regression of {fit._y_name}", _estimates(fit, digits=6)
    plain = [("", "estimate"), *estimates.items()]
    if not isinstance(fit, Fit):
        total = abs(fit.residuals)[abs(fit.residuals) > 1e-15 * abs(fit._y)].sum()
        summary = f"n = {fit.n}, sum of absolute residuals = {significant(total)}"
        return Table(title, plain, [summary, "Standard errors: none."])
    r2 = f"{'R²' if fit.r2_is_centred else 'uncentred R²'} = {fixed(fit.r2, 4)}"
    if _is_perfect(fit):
        why = "n = k" if fit.df_resid == 0 else "the fit is perfect"
        return Table(title, plain, [f"n = {fit.n}, {r2}", f"Standard errors: none, because {why}."])
    rows = [["", "estimate", "std. error", "t", "p", "95% low", "95% high"]]
    for name, se, t, p, ends in zip(fit.names, fit.se, fit.t, fit.p, fit.conf_int(), strict=True):
        tests = [significant(se), fixed(t, 2), "<0.001" if p < 0.001 else fixed(p, 3)]
        rows.append([name, estimates[name], *tests, *(significant(end, 4) for end in ends)])
    kind = {
        "classical": "classical (equal variances)",
        "cluster": f"clustered ({fit.clusters} clusters; t with {fit.df_test} degrees of freedom)",
    }.get(fit.cov_type, f"{fit.cov_type} (robust to unequal variances)")
    sizes = f"n = {fit.n}, n - k = {fit.df_resid}, sigma = {significant(fit.sigma)}"
    notes = [f"{sizes}, {r2}, adjusted = {fixed(fit.adjusted_r2, 4)}", f"Standard errors: {kind}."]
    return Table(title, rows, [*notes, CANCELLED] if np.isnan(fit.se).any() else notes)


def compare(*fits: Data, keep: list[str] | None = None, digits: int = 4) -> Table:
    """Set fits side by side: a column each, with standard errors in brackets.

    Pass the fits themselves, or one dict from column headings to fits. `keep` lists the
    coefficients to show, and `digits` is the number of significant digits.
    """
    given = fits[0] if len(fits) == 1 and isinstance(fits[0], dict | list | tuple) else fits
    if not isinstance(given, dict):
        given = {f"({number})": fit for number, fit in enumerate(given, start=1)}
    if not given or not all(isinstance(fit, LinearFit) for fit in given.values()):
        raise InputError("compare takes fits from ols, iv or lad, or one dict of them.")
    if not isinstance(digits, int) or not 1 <= digits <= 11:
        raise InputError(f"digits must be a whole number from 1 to 11, not {digits!r}.")
    names = list(dict.fromkeys(name for fit in given.values() for name in fit.names))
    shown = names if keep is None else [keep] if isinstance(keep, str) else list(keep)
    if not set(shown) <= set(names):
        raise InputError(f"Cannot keep {quoted(shown)}. Choose from {quoted(names)}.")
    labels = [label for name in shown for label in (name, "")]
    columns = [["", *labels, "outcome", "method", "std. errors", "n", "R²"]]
    for heading, fit in given.items():
        estimates, errors, kind, r2 = _estimates(fit, digits), {}, "none", ""
        if isinstance(fit, Fit):
            r2 = fixed(fit.r2, 4) + ("" if fit.r2_is_centred else " uncentred")
        if isinstance(fit, Fit) and not _is_perfect(fit):
            errors = {n: f"({significant(fit.se[j], digits)})" for j, n in enumerate(fit.names)}
            kind = f"{fit.clusters} clusters" if fit.clusters else fit.cov_type
        cells = [part.get(name, "") for name in shown for part in (estimates, errors)]
        columns.append([str(heading), *cells, fit._y_name, fit.method, kind, str(fit.n), r2])
    rows = [row for row in zip(*columns, strict=True) if any(row)]
    notes = ["Standard errors are in brackets."]
    notes += [CANCELLED] if any("(undefined)" in row for row in rows) else []
    if set(shown) != set(names):
        notes.append(f"Coefficients not shown: {len(names) - len(set(shown))}.")
    return Table("Regressions compared", rows, notes)


def _is_perfect(fit: Fit) -> bool:
    return fit.df_resid == 0 or abs(fit.residuals).max() <= 1e-15 * abs(fit.fitted).max()


def _estimates(fit: LinearFit, digits: int) -> dict[str, str]:
    """The coefficients as text, with 0 for any that is only an echo of rounding in y."""
    noise = 1e-15 * np.sqrt(fit._w @ fit._y**2) * np.linalg.norm(fit._T, axis=1)
    if isinstance(fit, Fit) and not _is_perfect(fit):
        noise = np.fmax(noise, 1e-10 * fit.se)
    coef = np.where(abs(fit.coef) > noise, fit.coef, 0)
    return {name: significant(b, digits) for name, b in zip(fit.names, coef, strict=True)}
