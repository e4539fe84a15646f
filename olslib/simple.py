"""Three roads to the least-squares line (chapters 2, 3 and 5)."""

from typing import NamedTuple

import numpy as np

from olslib.inputs import Array, Data, paired_columns
from olslib.solver import deviations
from olslib.tables import significant


class Line(NamedTuple):
    intercept: float
    slope: float

    def __repr__(self) -> str:
        intercept, slope = (float(significant(value, 7)) for value in self)
        return f"Line({intercept=}, {slope=})"


def by_moments(x: Data, y: Data) -> Line:
    """Fit a line by solving the two sample moment conditions: slope = S_xy / S_xx (2.8).

    >>> by_moments([0, 1, 2], [1, 3, 5])
    Line(intercept=1.0, slope=2.0)
    """
    x, y = paired_columns(x, y)
    dx, dy = deviations(x), deviations(y)
    return _through_the_means(x, y, slope=(dx @ dy) / (dx @ dx))


def by_calculus(x: Data, y: Data) -> Line:
    """Solve the two first-order conditions: slope = (nΣxy - ΣxΣy) / (nΣx² - (Σx)²) (3.6).

    >>> by_calculus([0, 1, 2], [1, 3, 5])
    Line(intercept=1.0, slope=2.0)
    """
    x, y = paired_columns(x, y)
    # Far from the origin these differences lose their digits. Moving it changes no slope (4.4).
    x0, y0, n = x - np.median(x), y - np.median(y), len(x)
    slope = (n * (x0 @ y0) - x0.sum() * y0.sum()) / (n * (x0 @ x0) - x0.sum() ** 2)
    return _through_the_means(x, y, slope)


def by_correlation(x: Data, y: Data) -> Line:
    """Fit a line by rescaling the correlation: slope = r · s_y / s_x (5.3).

    >>> by_correlation([0, 1, 2], [1, 3, 5])
    Line(intercept=1.0, slope=2.0)
    """
    x, y = paired_columns(x, y)
    dx, dy, n = deviations(x), deviations(y), len(x)
    s_x, s_y = np.sqrt(dx @ dx / (n - 1)), np.sqrt(dy @ dy / (n - 1))  # (5.1)
    r = (dx @ dy) / (np.sqrt(dx @ dx) * np.sqrt(dy @ dy)) if s_y > 0 else 0  # (5.2)
    return _through_the_means(x, y, slope=r * s_y / s_x)


def _through_the_means(x: Array, y: Array, slope: float) -> Line:
    """intercept = ȳ - slope · x̄ (2.6). What is no larger than its own rounding is zero."""
    slope = float(slope) if abs(slope) * np.ptp(x) > 1e-15 * np.ptp(y) else 0.0
    x_mean, y_mean = x[0] + (x - x[0]).mean(), y[0] + (y - y[0]).mean()
    intercept = float(y_mean - slope * x_mean)
    return Line(intercept if abs(intercept) > 1e-15 * np.abs(y).max() else 0.0, slope)
