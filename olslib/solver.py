"""How the digits are kept (chapter 9), so that the other files can write formulas as printed."""

from collections.abc import Callable, Iterable
from math import fsum, sqrt

import numpy as np
from numpy.linalg import inv, norm

from olslib.inputs import Array, Design, InputError, quoted, refuse

EPSILON = 2.0**-52
TOLERANCE = 1e-11  # the relative error allowed in a coefficient or a standard error
WORST_CONDITION = 35  # beyond this, Cholesky may miss the tolerance


class Restated:
    """A regression in columns XA that keep their digits. For those, X'WX = R'R (9.9)."""

    def __init__(self, design: Design) -> None:
        w, y, k = design.w, design.y, design.k
        self.original, self.centre, self.A = design.X, np.zeros(k), np.eye(k)
        if design.intercept:  # any centre near the means will do
            sample = slice(None, None, 1 if design.weighted else design.n // 1000 + 1)
            self.centre[1:] = w[sample] @ design.X[sample] / w[sample].sum()
            self.A[0] -= self.centre
        self.blocks = blocks(len(y), min(8000, 400_000 // k**2) if k < 45 else 4000)  # quickest
        self.kept = _centred(design.X, self.centre) if len(self.blocks) == 1 else None
        XtX, self.Xty = np.zeros((k, k)), np.zeros(k)
        for rows in self.blocks:
            X = self[rows]
            XtW = X.T * w[rows] if design.weighted else X.T
            XtX += XtW @ X if k > 9 else np.vecdot(XtW[:, None], X.T)  # the same sums, but quicker
            self.Xty += XtW @ y[rows]
        self.R_inv, self.squares, self.condition = by_cholesky(XtX, self.centre)
        if not self.condition < WORST_CONDITION:
            self._by_qr(design)

    def __getitem__(self, rows: slice) -> Array:
        """Rows of XA. A long X is centred afresh for each use, so that it is not copied whole."""
        return _centred(self.original[rows], self.centre) if self.kept is None else self.kept[rows]

    def _by_qr(self, design: Design) -> None:
        """X = QR (9.7). Find Q = XR⁻¹ with extra digits, and let QR mend what rounding left."""
        self.kept = Q = _centred(design.X, 0 * self.centre)
        R = triangle(Q, np.sqrt(design.w))
        pieces = 2 if _require_independence(design, R) < 1e5 else 4
        self.A = inv(R)
        for rows in blocks(len(Q)):
            X_pieces, A_pieces = _cut_both(Q[rows], self.A.T, pieces)
            Q[rows], _ = _add_up(x @ part.T for x in X_pieces for part in A_pieces)
        second_R = triangle(Q, np.sqrt(design.w))
        _require_independence(design, second_R @ R)  # over many rows, rounding can hide it at first
        self.R_inv, self.Xty = inv(second_R), Q.T @ (design.w * design.y)
        self.squares, self.condition = np.ones(design.k), np.array(WORST_CONDITION)


def solve(design: Design) -> tuple[Array, Array, Array]:
    """The b, e and T of `ols`, for the estimators that build on them."""
    restated = Restated(design)
    return refine(design, restated, restated.R_inv @ restated.R_inv.T @ restated.Xty)


def orthonormal(design: Design) -> Array:
    """Q = XT, whose columns span those of X, and have Q'WQ = I."""
    restated = Restated(design)
    return restated[:] @ restated.R_inv


def by_cholesky(XtX: Array, centre: Array) -> tuple[Array, Array, Array]:
    """T, the diagonal, and the condition (1 if orthogonal) of a centred X'X, or of a stack."""
    try:
        T = inv(np.linalg.cholesky(XtX, upper=True))
    except np.linalg.LinAlgError:
        T = XtX * np.nan
    squares = XtX.diagonal(0, -2, -1)
    # A column that lies very far from zero may hold nothing but rounding errors once centred.
    padded = squares + 1e-6 * squares[..., :1] * centre**2
    condition = np.sqrt(np.vecdot(padded, np.vecdot(T, T)) - (XtX.shape[-1] - 1))  # Exercise 9.6
    return T, squares, condition


def _require_independence(design: Design, R: Array) -> float:
    """The largest ratio of a column's length to its residual on the others (Exercise 9.6)."""
    _, d, Vt = np.linalg.svd(R / np.maximum(norm(R, axis=0), 1e-300))
    ratios = norm(Vt.T / np.maximum(d, EPSILON), axis=1)
    if (ratios < np.where(design.rounded_columns(), 4e6, 1e13)).all():
        return ratios.max()
    involved = ratios > np.sqrt(ratios.max()) / 30
    names = [design.names[j] for j in range(design.intercept, design.k) if involved[j]]
    if len(names) == 1:
        remedy = "Drop it or, if it is your column of ones, pass intercept=False."
        raise InputError(f"Column {quoted(names)} does not vary, or only by rounding. {remedy}")
    subject = quoted(names) + (", with the intercept," if design.intercept and involved[0] else "")
    cause = "one is a combination of the others, so their coefficients cannot be told apart"
    remedy = 'Drop one of them (chapter 6, "The dummy trap").'
    raise InputError(f"Columns {subject} are linearly dependent: {cause}. {remedy}")


def refine(design: Design, restated: Restated, b: Array) -> tuple[Array, Array, Array]:
    """From the restated b, find b, e and T for the original columns, with any repair (9.13)."""
    e, Xte, ssr = np.empty(len(design.y)), np.zeros(design.k), 0.0
    for rows in restated.blocks:
        X = restated[rows]
        e[rows] = design.y[rows] - X @ b  # (6.17)
        we = design.w[rows] * e[rows]
        Xte += X.T @ we
        ssr += float(e[rows] @ we)
    gap = restated.R_inv.T @ Xte  # Q'We, which is zero at the exact solution
    T, e_length = restated.A @ restated.R_inv, sqrt(ssr)
    noise = EPSILON * (sqrt(restated.squares @ b**2) + 4 * restated.condition * e_length)
    b = restated.A @ b + T @ gap
    reach = np.sqrt(np.vecdot(T, T))  # how far moving y by 1 can move each coefficient
    tolerance = TOLERANCE if design.n > 100 else TOLERANCE / 100  # few rows are quick to refine
    smallest = (abs(b) / reach).min()
    if noise < tolerance * smallest and noise + sqrt(gap @ gap) < tolerance * e_length:
        return b, e, T

    # Floats are not enough. From here b is a pair: the nearest float, and what that misses.
    b_low = np.zeros(design.k)
    lengths = norm(inv(T), axis=0)  # of the original columns
    condition = norm(reach * lengths)
    for pieces, precision in [(2, 2.0**-72)] + [(4, EPSILON**2)] * 12:  # 22 digits, and then 32
        e, Xte = _fine_residuals(design, b, b_low, pieces)
        gap = T.T @ Xte
        step = T @ gap
        b, b_low = _add_up([b_low + step], b)
        e_length = sqrt(e @ (design.w * e))
        unfinished = (TOLERANCE + 8 * EPSILON * condition) * norm(gap)
        noise = precision * (lengths @ abs(b) + condition * e_length)
        smallest = min((abs(b) / reach).min(), e_length - norm(gap))
        if unfinished + noise <= 1e-14 * smallest or (pieces == 4 and unfinished <= noise):
            break
    e -= design.X @ step[design.intercept :] + design.intercept * step[0]
    # What cannot be told from zero is zero, so that a perfect fit is reported as one.
    e[abs(e) <= 16 * noise / sqrt(design.w.sum())] = 0
    b[abs(b) <= 2 * noise * reach] = 0
    return b, e, T


def _fine_residuals(design: Design, b: Array, b_low: Array, pieces: int) -> tuple[Array, Array]:
    """e = y - Xb and X'We. Two pieces multiply to 40 bits, so 4,000 of them add up unrounded."""
    e, terms = np.empty(len(design.y)), []
    for rows in blocks(len(e), min(4000, 50_000 // design.k)):
        X_pieces, b_pieces = _cut_both(_centred(design.X[rows], 0 * b), -b, pieces)
        b_pieces[-1] -= b_low
        high, low = _add_up((x @ part for x in X_pieces for part in b_pieces), design.y[rows])
        e[rows], w = high, design.w[rows]
        if design.weighted:
            w_pieces, e_pieces = _cut(w, pieces, w), _cut(high, pieces, abs(high))
            high, low = _add_up((u * part for u in w_pieces for part in e_pieces), w * low)
        e_pieces = _cut(high, pieces, abs(high).max())
        e_pieces[-1] += low
        terms += [part @ x for x in X_pieces for part in e_pieces]
    return e, np.array([fsum(column) for column in np.transpose(terms)])


def _cut_both(X: Array, b: Array, pieces: int) -> tuple[list[Array], list[Array]]:
    """Cut X and b, so that all the terms x_j·b_j of two pieces end at the same binary place."""
    units = 2.0 ** np.frexp(abs(X).max(axis=0) + 1e-200)[1]
    largest_term = abs(b * units).max(axis=-1, keepdims=True)
    return _cut(X, pieces, units / 2), _cut(b, pieces, largest_term / units)


def _cut(values: Array, count: int, sizes: Array) -> list[Array]:
    """Cut numbers into the first 20 binary places of `sizes`, the next 20, ..., and the rest."""
    pieces = []
    for place in range(32, 52 - 20 * count, -20):
        huge = np.ldexp(1.5, np.frexp(sizes + 1e-300)[1] + place)
        pieces.append((values + huge) - huge)  # adding a huge number rounds off the later places
        values = values - pieces[-1]
    return [*pieces, values]


def _add_up(terms: Iterable[Array], total: Array | int = 0) -> tuple[Array, Array]:
    """The sum as a pair: the nearest float, and what rounding took from it (Exercise 9.8)."""
    lost = np.zeros(())
    for term in terms:
        before, total = total, total + term
        added = total - before
        lost = lost + ((before - (total - added)) + (term - added))
    return total + lost, lost - ((total + lost) - total)


def _centred(X: Array, centre: Array) -> Array:
    """A copy of X less `centre`, with ones first if that has an entry for them."""
    by_rows = len(centre) > 16 and X.flags.c_contiguous  # narrow matrices are quicker by columns
    copy = np.empty((len(X), len(centre)), order="C" if by_rows else "F")
    ones = len(centre) - X.shape[1]
    np.subtract(X.T, centre[ones:, None], out=copy.T[ones:])
    copy[:, :ones] = 1
    return copy


def residuals_and_leverage(design: Design, X: Restated | Array, T: Array, e: Array) -> tuple:
    """We and 1 - h. Near a leverage of one both lose digits, and are found from P instead."""
    h = np.concatenate([np.square(X[rows] @ T).sum(axis=1) for rows in blocks(len(e))])  # (7.12)
    e, one_minus_h = design.w * e, 1 - design.w * h
    for i in np.flatnonzero(one_minus_h < 0.01):
        P_row = X[:] @ (T @ (X[i : i + 1] @ T).ravel())
        P_row[i] = 0
        one_minus_h[i] = design.w @ P_row**2 / h[i]  # (7.13)
        e[i] = -(P_row @ e) / h[i]  # because Pe = 0
    if design.cov in ("HC2", "HC3"):
        remedy = f'{design.cov} would divide by 1 - h = 0. Drop the row, or use cov="HC1".'
        refuse(one_minus_h < 1e-20, None, "X has leverage one", remedy)
    return e, one_minus_h


@np.errstate(all="ignore")
def fit_together(design: Design, stack: Array, Y: Array, shrinkage: Callable) -> tuple[Array, ...]:
    """b, se and σ̂ for a stack of regressions. σ̂ is NaN for those that may be short of digits."""
    Xt = np.ones((len(stack), design.k, design.n))
    Xt[:, design.intercept :] = stack.mT
    centre = design.intercept * np.vecdot(Xt, Xt[:, :1]) / design.n
    centre[:, 0] = 0
    Xt -= centre[:, :, None]
    y_centre = design.intercept * Y[:, :1]  # any value among the data will do
    Y = Y - y_centre
    T, _, condition = by_cholesky(np.vecdot(Xt[:, None], Xt[:, :, None]), centre)
    Qt = T.mT @ Xt
    Qty = np.vecdot(Qt, Y[:, None])
    T[:, :1] -= centre[:, None] @ T  # undoing the centring moves only the intercept
    b = np.vecdot(T, Qty[:, None])  # TQ'y = (X'X)⁻¹X'y
    b[:, :1] += y_centre
    e = Y - (Qty[:, None] @ Qt)[:, 0]
    sigma = np.sqrt(np.vecdot(e, e) / (design.n - design.k or np.nan))
    reach = np.sqrt(np.vecdot(T, T))  # the roots of the diagonal of (X'X)⁻¹
    se = sigma[:, None] * reach
    if design.cov != "classical":
        one_minus_h = 1 - (Qt**2).sum(axis=1)
        one_minus_h[one_minus_h < 0.01] = np.nan  # leave these fits to `ols`
        se = np.sqrt(np.vecdot((T @ Qt) ** 2, (e**2 / shrinkage(design, one_minus_h))[:, None]))
    error = (4 * EPSILON * condition**2 * np.sqrt(np.vecdot(Y, Y)))[:, None] * reach
    scale = np.minimum(np.maximum(abs(b), se), se * np.sqrt(design.n))  # so e has digits too
    is_sound = (condition < WORST_CONDITION) & (error < TOLERANCE * scale).all(axis=1)
    return np.where(abs(b) > error, b, 0), se, np.where(is_sound, sigma, np.nan)


def deviations(values: Array, w: Array | None = None) -> Array:
    """Deviations from the mean. Starting from one of the values, a constant gives exactly 0."""
    moved = values - values[0 if w is None else w.argmax()]
    return moved - np.average(moved, weights=w)


def triangle(X: Restated | Array, s: Array) -> Array:
    """The R with R'R = Σ s_i² x_i x_i', a block of rows at a time (Exercise 9.7)."""
    parts = [np.linalg.qr(X[rows] * s[rows, None], mode="r") for rows in blocks(len(s))]
    return np.asarray(np.linalg.qr(np.vstack(parts), mode="r"))


def blocks(n: int, size: int = 4000) -> list[slice]:
    """Slices that take n rows a few at a time, so that the work fits the processor's cache."""
    return [slice(start, start + size) for start in range(0, n, size)]
