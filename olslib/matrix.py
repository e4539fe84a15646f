"""The matrix formulas of chapters 6 and 7. Here X includes its column of ones."""

from contextlib import suppress

import numpy as np

from olslib.inputs import NO_Y, Array, Data, Design, InputError
from olslib.solver import orthonormal, solve


def by_normal_equations(X: Data, y: Data) -> Array:
    """Solve X'Xb = X'y (6.16) as it is written, unless that would keep fewer than six digits.

    >>> by_normal_equations([[1, 0], [1, 1], [1, 2]], [1, 3, 5]).round(6)
    array([1., 2.])
    """
    design = Design(X, y, intercept=False)
    X, y, accurate = design.X, design.y, solve(design)[0]
    invisible = 1e-12 * (np.ptp(y) or abs(y[0])) / abs(X).max(axis=0)  # a zero has no digits
    with suppress(np.linalg.LinAlgError):
        b = np.linalg.solve(X.T @ X, X.T @ y)
        if (abs(b - accurate) <= np.where(abs(b) < invisible, invisible, 1e-6 * abs(b))).all():
            return b
    raise InputError("That would keep fewer than six digits (chapter 9). Use olslib.ols.")


def projection(X: Data) -> Array:
    """P = X(X'X)⁻¹X' (7.5), which turns y into its fitted values. At most 5,000 rows.

    >>> projection([[1], [1]]).round(6)
    array([[0.5, 0.5],
           [0.5, 0.5]])
    """
    design = Design(X, NO_Y, intercept=False)
    if design.n > 5000:
        raise InputError("P is n × n, so the limit is 5,000 rows. ols gives Py as its .fitted.")
    Q = orthonormal(design)
    return Q @ Q.T  # the same P, with all its digits (9.8)


def annihilator(X: Data) -> Array:
    """M = I - P (7.5), which turns y into its residuals. At most 5,000 rows.

    >>> annihilator([[1], [1]]).round(6)
    array([[ 0.5, -0.5],
           [-0.5,  0.5]])
    """
    P = projection(X)
    return np.eye(len(P)) - P
