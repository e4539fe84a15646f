"""The book's figures, in matplotlib. Each function takes `ax=None` and returns the axes."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from olslib import simple
from olslib.inputs import Data, column, name_of, paired_columns

Text = str | None
Ax = Axes | None

# Colours keep their meaning through the book. RIVAL is a second estimator, and MUTED background.
DATA = "#3b4252"
FIT = "#0072b2"
RESIDUAL = "#d55e00"
TRUTH = "#009e73"
RIVAL = "#b5559a"
MUTED = "#8a919c"


def use_style() -> None:
    """Give every later matplotlib figure the book's size, type and colours."""
    plt.style.use("olslib.book")


def scatter(
    x: Data, y: Data, *, xlabel: Text = None, ylabel: Text = None, color: str = DATA, ax: Ax = None
) -> Axes:
    """Draw the points, smaller and fainter when there are many. A Series names its own axis."""
    across, up = paired_columns(x, y, must_vary=False)
    ax = ax or plt.subplots()[1]
    crowd = max(1.0, len(across) / 30)
    size, alpha = max(6, 38 / crowd**0.4), max(0.2, 1 / crowd**0.3)
    ax.scatter(across, up, s=size, alpha=alpha, color=color, linewidths=0, zorder=3)
    # A column's name is shown as typed, even with dollar signs in it.
    ax.set_xlabel(name_of(x, "x") if xlabel is None else xlabel, parse_math=xlabel is not None)
    ax.set_ylabel(name_of(y, "y") if ylabel is None else ylabel, parse_math=ylabel is not None)
    return ax


def line(
    intercept: float,
    slope: float,
    *,
    label: str = "",
    at: float = 0.85,
    below: bool = False,
    color: str = FIT,
    linestyle: str = "-",
    ax: Ax = None,
) -> Axes:
    """Draw a line across the current axes, with its label running along it.

    The label is centred a fraction `at` of the way across, above the line unless `below`.
    """
    ax = ax or plt.gca()
    ends = np.array(ax.get_xlim())
    ax.plot(ends, intercept + slope * ends, color=color, linestyle=linestyle, zorder=4)
    ax.set_xlim(*ends)
    if label:
        x = ends[0] + at * (ends[1] - ends[0])
        words = f"\n{label}" if below else f"{label}\n"  # an empty line keeps them off the line
        text = ax.text(x, intercept + slope * x, words, ha="center", va="center", color=color)
        text.set(rotation=np.degrees(np.arctan(slope)), transform_rotates_text=True)
        text.set(rotation_mode="anchor", linespacing=1.5, zorder=5)
        text.set_path_effects([withStroke(linewidth=3, foreground="white")])
    return ax


def fit(
    x: Data,
    y: Data,
    candidate: tuple[float, float] | None = None,
    *,
    residuals: bool = False,
    squares: bool = False,
    label: str = "",
    xlabel: Text = None,
    ylabel: Text = None,
    ax: Ax = None,
) -> Axes:
    """Draw the points with the least squares line, or with a `candidate` (intercept, slope).

    `residuals` draws each residual. `squares` draws its square too, with both axes on one scale.
    """
    ax = scatter(x, y, xlabel=xlabel, ylabel=ylabel, ax=ax)
    x, y = paired_columns(x, y, must_vary=False)
    intercept, slope = simple.by_moments(x, y) if candidate is None else candidate
    fitted = intercept + slope * x
    if residuals or squares:
        ax.vlines(x, fitted, y, color=RESIDUAL, linewidth=1.6, zorder=2)
    if squares:
        widths = fitted - y if slope >= 0 else y - fitted  # on the side away from the line
        ax.use_sticky_edges = False  # or bars would leave no margin at their feet
        ax.bar(x, y - fitted, widths, fitted, align="edge", color=RESIDUAL, alpha=0.16, lw=0)
        ax.set_aspect("equal")
    return line(intercept, slope, label=label, ax=ax)


def estimates(
    draws: Data,
    *,
    truth: float | None = None,
    label: str = "",
    xlabel: str = "estimate",
    bins: Data = 50,
    color: str = FIT,
    ax: Ax = None,
) -> Axes:
    """Draw a histogram of simulated estimates, as a density, with the true value marked.

    To compare estimators, call it again with the same `ax` and `bins`, and a `label` for each.
    """
    ax = ax or plt.subplots()[1]
    draws = column(draws, "draws")
    counts, edges = np.histogram(draws, bins)
    # Divide by all the draws, so that bins which leave out the tails do not inflate the middle.
    density = counts / (len(draws) * np.diff(edges))
    ax.stairs(density, edges, fill=True, color=color, alpha=0.5, label=label)
    if truth is not None:
        ax.axvline(truth, color=TRUTH, linestyle="--")
        top = ax.get_xaxis_transform()
        ax.text(truth, 1.01, "truth", color=TRUTH, ha="center", va="bottom", transform=top)
    if label:
        ax.legend()
    ax.set(xlabel=xlabel, ylabel="density")
    return ax
