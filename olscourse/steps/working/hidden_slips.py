"""Find a step that is wrong as algebra, but holds because the slip is in something that is zero."""

from contextlib import suppress
from itertools import islice

from ..errors import StepError
from ..evaluating import algebra
from ..evaluating.algebra import Value
from ..evaluating.data_set import DataSet
from ..evaluating.scope import Scope, head_of
from ..judging.counterexamples import Claim
from ..reading.tree import Node, node, symbols_in
from .argument import ZERO, Argument, is_number
from .letters.survey import has
from .repairs import SIGN, repairs

_MOST_SIGNS, _MOST_REPAIRS = 16, 40


def _is_a_step(claim: Claim) -> bool:
    return claim.relation == "=" and not (is_number(claim.left) or is_number(claim.right))


def is_zero_to_zero(argument: Argument, claim: Claim | None) -> bool:
    """Whether it is a step that ends on something that is zero at the solution."""
    with suppress(StepError):
        if claim and _is_a_step(claim) and not has("derivative", claim.left, claim.right):
            return argument.holds(Claim(claim.right, "=", ZERO), argument.worlds.solution)
    return False


def holds_by_luck(argument: Argument, claim: Claim, scope: Scope) -> bool:
    """For a step that holds in `scope`, but not for arbitrary coefficients."""
    anywhere = argument.worlds.anywhere
    sides = claim.left, claim.right
    if not _is_a_step(claim) or any(argument.holds(Claim(s, "=", ZERO), anywhere) for s in sides):
        return False
    signs = islice((tree for tree, slip in repairs(claim.right) if slip == SIGN), _MOST_SIGNS)
    mended = (argument.holds(claim._replace(right=tree), anywhere) for tree in signs)
    if not head_of(claim.left) and any(mended):
        return True
    vanishes = Claim(claim.right, "=", ZERO)
    if not argument.holds(vanishes, scope):
        return False
    if has("derivative", *sides):
        partly = argument.worlds.best_intercept
        return not argument.holds(claim, partly) or argument.holds(vanishes, partly)
    pairs = (map(algebra.entries, pair) for pair in argument.sides(claim, anywhere))
    ratios = {round(a / b, 20) for pair in pairs for a, b in zip(*pair, strict=False) if b}
    return len(ratios) == 1


def _another_value(data: DataSet, name: Node) -> Value:
    value: Value = data.value(name)
    return value if isinstance(value, algebra.Identity) else value + value * value


def _loosened(tree: Node, name: Node) -> Node:
    other = node("computed", _another_value, name)
    return tree.rewrite(lambda part: other if part is name else part)


def slip_in_a_zero(argument: Argument, claim: Claim) -> str:
    """The slip in a step from zero to zero. It shows when one symbol is given another value."""
    scope = argument.worlds.solution

    def agree(*sides: Node, loose: Node | None = None) -> bool:
        a, b = (_loosened(side, loose) if loose else side for side in sides)
        with suppress(StepError):
            return argument.holds(Claim(a, "=", b), scope)
        return False

    left, right = claim.left, claim.right
    if not is_zero_to_zero(argument, claim):
        return ""
    shared = [each for each in dict.fromkeys(symbols_in(left)) if each in symbols_in(right)]
    telling = [each for each in shared if not agree(left, ZERO, loose=each)]
    if any(agree(left, right, loose=each) for each in telling):
        return ""
    changes = sorted(repairs(right), key=lambda change: change[1] != SIGN)[:_MOST_REPAIRS]
    for tree, slip in changes:
        if any(agree(left, tree, loose=each) for each in telling):
            return slip
    return ""
