"""Results as plain numbers, and the one rule for when two of them agree."""

import dataclasses
import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

MAX_NUMBERS = 20_000
LARGEST = 1e300
ABSOLUTE_BELOW = 1e-3  # Below this size, a tolerance is absolute and no longer relative.


@dataclass(frozen=True)
class Numbers:
    """A number, an array or a tuple of them, flattened. Axes of length one are dropped."""

    shape: list[Any]
    values: list[float]


def flatten(value: Any) -> Numbers:
    """The shape and entries of a number, an array, or a tuple or dataclass of them."""
    if isinstance(value, float):
        return Numbers([], [float(value)])
    if isinstance(value, tuple | list) and value:
        items = [flatten(item) for item in value]
        shapes = [item.shape for item in items]
        values = [number for item in items for number in item.values]
        if any(shape != shapes[0] for shape in shapes):
            return Numbers(shapes, values)
        return Numbers(shapes[0] if len(items) == 1 else [len(items), *shapes[0]], values)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return flatten(dataclasses.astuple(value))
    if isinstance(value, dict):  # as a labelled Series is read
        return flatten(list(value.values()))
    if value is None or isinstance(value, str):
        raise TypeError("not a number")
    array = np.asarray(value, dtype=float).squeeze()
    if not 0 < array.size <= MAX_NUMBERS:
        raise ValueError("empty, or too large")
    return Numbers(list(array.shape), array.ravel().tolist())


def all_finite(results: list[Numbers]) -> bool:
    return all(math.isfinite(value) for result in results for value in result.values)


def on_scale(value: float, tolerance: float) -> float:
    """The value on a scale whose unit is the tolerance. asinh is a logarithm that keeps signs."""
    if abs(value) > LARGEST:
        value = math.copysign(LARGEST, value)
    return math.asinh(value / ABSOLUTE_BELOW) / tolerance


def bin_of(value: float, tolerance: float) -> int:
    return round(on_scale(value, tolerance))


def agree(results: list[Numbers], others: list[Numbers], tolerance: float) -> bool:
    """Whether every number lies in its counterpart's bin or the next.

    So one tolerance apart always agrees, and two never do. Bins are used, and not a distance,
    because a fingerprint can test the same thing: a self-check and a mark draw the same line.
    """
    if [result.shape for result in results] != [other.shape for other in others]:
        return False
    return all(
        math.isfinite(a - b) and abs(bin_of(a, tolerance) - bin_of(b, tolerance)) <= 1
        for result, other in zip(results, others, strict=True)
        for a, b in zip(result.values, other.values, strict=True)
    )


def rounding_margin(value: float) -> float:
    """How far a number can be from this one, and round to it: 0.005 for 3.14, or 50 for 1200."""
    _, digits, exponent = Decimal(repr(value)).normalize().as_tuple()
    # 100 is taken as exact to the unit, and not as anything from 50 to 150.
    return 0.5 * 10.0 ** (int(exponent) if len(digits) > 1 else min(int(exponent), 0))


def digits_needed(tolerance: float) -> int:
    """The significant digits to which a right answer may be rounded, and still pass."""
    return math.ceil(round(1 - math.log10(2 * tolerance), 6))
