"""Supply the brackets that plain typing leaves to the reader."""

from collections.abc import Sequence
from typing import NamedTuple

from ...errors import StepError
from ...reading.tokens import ACCENTS, COMPARISONS, FONTS, closing, depths, split, word
from .spelling import Piece

# What stands before and after the argument of a function that is typed by name.
_CALLS = {
    "sqrt": (r"\sqrt {", "}"),
    "mean": (r"\bar {", "}"),
    "bar": (r"\bar {", "}"),
    "hat": (r"\hat {", "}"),
    "tilde": (r"\tilde {", "}"),
    "inv": ("( (", ") ^ { - 1 } )"),
    "transpose": ("( (", ") ' )"),
    "abs": (r"\lvert", r"\rvert"),
    "norm": (r"\lVert", r"\rVert"),
}
_TAKES_MORE = {r"\sum", r"\partial", r"\frac", r"\sqrt", "/", "_", "^", *ACCENTS, *FONTS}
_ENDS_TERM = {"+", "-", r"\times", "*", "/", ",", ")", "]", "}", *COMPARISONS}


class Habits(NamedTuple):
    """Ways of typing that can be taken in two senses. The checker tries the other if one fails."""

    # sum(x)^2 is the square of a sum.
    sums_are_calls: bool = False
    # a/b c is (a/b) c. Whatever this says, so are 1/n c, n/2 c and a/(b) c, unless told below.
    space_ends_slash: bool = False
    slash_takes_all: bool = False
    # 1/2b is (1/2) b.
    number_ends_slash: bool = False
    # A line with no relation carries on the product above, and does not say it again.
    lines_run_on: bool = False


# In the order in which they are tried.
HABITS = (
    Habits(),
    Habits(sums_are_calls=True),
    Habits(space_ends_slash=True),
    Habits(sums_are_calls=True, space_ends_slash=True),
    Habits(slash_takes_all=True),
    Habits(lines_run_on=True),
    Habits(number_ends_slash=True),
)


def _end_of_denominator(side: Sequence[Piece], slash: int, habits: Habits) -> int | None:
    """Where to put a multiplication sign, so that a slash divides by no more than was meant."""
    tokens = [piece.text for piece in side]
    counted = tokens[slash - 1].isdecimal() and tokens[slash - 2 : slash - 1] not in (["^"], ["_"])
    first = "".join(tokens[slash + 1 : slash + 2])
    is_plain = counted or first.isdecimal() or first == "("
    at_space = habits.space_ends_slash or (is_plain and not habits.slash_takes_all)
    at = slash + 1
    while at < len(tokens) and tokens[at] not in _ENDS_TERM:
        token, before = tokens[at], tokens[at - 1]
        whole = before not in _TAKES_MORE and not word(before) and token not in ("_", "^", "'", "{")
        is_given = token == r"\mid" or (token == "|" and tokens[at:].count("|") % 2)
        if is_given or token == r"\partial" or (token == r"\sum" and not whole):
            return None
        summed = token == r"\sum" or (counted and tokens[at : at + 2] == ["(", r"\sum"])
        if whole and summed and (counted or not habits.slash_takes_all):
            return at
        after_number = habits.number_ends_slash and first.isdecimal() and token not in ".0123456789"
        if whole and (after_number or (at_space and side[at].spaced)):
            return at
        at = closing(tokens, at) + 1 if token in "([{" else at + 1
    return None


def bracketed(side: Sequence[Piece], habits: Habits) -> list[str]:
    """The tokens of one expression, ready for the parser."""
    tokens = [piece.text for piece in side]
    list(depths(tokens))  # refuses brackets that are nested too deeply
    spelt = [[token] for token in tokens]
    for at, token in enumerate(tokens):
        following = tokens[at + 1] if at + 1 < len(tokens) else ""
        end = closing(tokens, at + 1) if following in ("(", "[", "{", r"\{") else None
        if word(token) in _CALLS and (end or (following and word(token) == "sqrt")):
            before, after = (part.split() for part in _CALLS[word(token) or ""])
            spelt[at][-1:] = before
            if end:
                spelt[at + 1], spelt[end] = [], after
            else:
                spelt[at + 1] += after
        elif word(token) == "pow" and end:
            base, *exponents = split(tokens[at + 2 : end], {","})
            if len(exponents) != 1:
                raise StepError("pow takes a base and a power, as in pow(a, 2)")
            comma = at + 2 + len(base)
            spelt[at][-1], spelt[comma], spelt[end] = "(", [")", "^", "{"], ["}", ")"]
        elif token == r"\sum" and following == "(" and end and habits.sums_are_calls:
            if not side[at + 1].spaced:
                spelt[at].insert(-1, "(")
                spelt[end].append(")")
        elif token == r"\sum" and tokens[at + 1 : at + 3] == ["_", "1"]:
            spelt[at + 2] = ["{", "i", "=", "1", "}"]
        elif token == "^" and following == "(" and end:
            spelt[at + 1], spelt[end] = ["{"], ["}"]
        elif token in (r"\top", r"\prime") and tokens[at - 1] not in ("^", "{", "-"):
            spelt[at] = ["'"]
        elif token == "*" and following in ("", ")") and tokens[at - 1] not in ("^", "_"):
            spelt[at].insert(0, "^")
        elif token == "P" and end and following != "{" and not COMPARISONS & set(tokens[at:end]):
            spelt[at].append(r"\times")  # the projection, since a probability needs an event
        elif following == r"\{" and end and "1" not in tokens[max(at - 1, 0) : at + 1]:
            spelt[at + 1], spelt[end] = ["("], [")"]
        if token == "/" and at and (place := _end_of_denominator(side, at, habits)):
            spelt[place].insert(0, r"\times")
    return [token for tokens in spelt for token in tokens]
