"""Test one relation on several data sets, looking for a counterexample."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple, TypeVar

from ..errors import Degenerate, Mismatch, StepError
from ..evaluating import algebra
from ..evaluating.data_set import Budget, DataSet, Unbound
from ..evaluating.operations import OPERATIONS
from ..evaluating.scope import Scope
from ..evaluating.symbols import natural_range, position
from ..reading.parser import parse
from ..reading.tree import Node, is_index, letter_of, node, number, spell, symbols_in

T = TypeVar("T")
# No two of n, k, n - k and n - 2 agree throughout. The smallest is first, for counterexamples.
SIZES = ((4, 2), (5, 3), (7, 4), (6, 3))
ORDERINGS = ("<", ">", r"\le", r"\ge")
_SPARE_DATA_SETS = 12
_DATA = (r"\mathbf{X}", r"\mathbf{Z}", r"\mathbf{y}")


class Claim(NamedTuple):
    left: Node
    relation: str
    right: Node
    restrictions: tuple[Node, ...] = ()


class Search:
    """Seeded data sets to try claims on. They remember what has been computed on them."""

    def __init__(self, seed: int = 0, data_sets: int = len(SIZES)) -> None:
        self.seed, self.data_sets = seed, data_sets
        self._made: list[DataSet] = []

    def run(
        self,
        scope: Scope,
        budget: Budget,
        compute: Callable[[DataSet], T],
        repeats: int = 1,
        spare: int = _SPARE_DATA_SETS,
    ) -> Iterator[T]:
        """Compute on each data set, passing over any on which the expression does not exist."""
        wanted, done = self.data_sets * repeats, 0
        problem = Degenerate()
        for count in range(wanted + spare):
            if count == len(self._made):
                n, k = SIZES[count % len(SIZES)]
                self._made.append(DataSet(1000 * self.seed + count, n, k, OPERATIONS))
            data = self._made[count]
            data.enter(scope, budget)
            try:
                yield compute(data)
            except Degenerate as error:
                problem = error
                continue
            except RecursionError:
                raise StepError("a symbol is defined through itself, or too deeply") from None
            if (done := done + 1) == wanted:
                return
        if done < self.data_sets:
            raise problem

    def counterexample(
        self, claim: Claim, scope: Scope, budget: Budget, describe: bool = True
    ) -> str | None:
        """A case in which the claim fails, in words, or None. `describe` adds the data to it."""
        unequal = claim.relation == r"\ne"  # which holds if the equality has a counterexample
        tested = claim._replace(relation="=") if unequal else claim

        def test(data: DataSet) -> tuple[list[str], bool]:
            found = data.cases(lambda: _try_case(data, tested, describe))
            return [result for _, result in found if result is not None], data.piecewise.is_set

        tried = 0
        try:
            for count, (results, piecewise) in enumerate(self.run(scope, budget, test, 4), 1):
                if any(results):
                    return None if unequal else next(filter(None, results))
                tried += len(results)
                # One data set exposes almost any false equality. What turns on a sign can be lucky.
                if count >= self.data_sets and not piecewise and claim.relation not in ORDERINGS:
                    break
        except Mismatch as error:
            return str(error)
        if not tried:
            raise StepError("the restrictions on its indices leave no case to try")
        return "the sides were equal in every case tried" if unequal else None


def _admitted(data: DataSet, restrictions: Sequence[Node]) -> bool:
    """Conditions on indices that have no value yet are passed, and asked again when they have."""
    for condition in (each for each in restrictions if each.kind == "relation"):
        indices = [position(data, part) for part in condition.walk() if is_index(part)]
        if all(isinstance(at, int) for at in indices) and not data.value(condition):
            return False
    return True


def _choices(data: DataSet, claim: Claim, needed: Unbound) -> Sequence[int]:
    """The values to try for a free index: those declared, or those of its axis."""
    for restriction in claim.restrictions:
        if restriction.kind == "range" and letter_of(restriction.args[0]) == needed.variable:
            first, last = map(data.integer, restriction.args[1:])
            return range(first, last + 1)
    if needed.guessed:
        return natural_range(data, node("group", claim.left, claim.right), str(needed.variable))
    return needed.choices


def _within_rounding(data: DataSet, claim: Claim) -> bool:
    """Whether the sides could be as far apart as they are through rounded decimals alone."""
    difference = node("add", claim.left, node("negative", claim.right))
    gap = data.value(difference)
    excess = abs(algebra.as_matrix(gap))
    for decimal in {t for t in difference.walk() if t.kind == "number" and t.args[1]}:
        nudged = {decimal: number(decimal.args[0] + Fraction(1, 2 * 10 ** decimal.args[1]))}
        moved = data.value(difference.rewrite(lambda tree: nudged.get(tree, tree)))  # noqa: B023
        excess = excess - abs(algebra.as_matrix(algebra.subtract(moved, gap)))
    return bool((excess <= 0).all())


def _try_case(data: DataSet, claim: Claim, describe: bool) -> str | None:
    """How the claim fails at the present indices: "" if it holds, None if they are ruled out."""
    if not _admitted(data, claim.restrictions):
        return None
    try:
        left, right = data.value(claim.left), data.value(claim.right)
    except Unbound as needed:
        raise Unbound(needed.variable, _choices(data, claim, needed)) from None
    approximate = claim.relation == r"\approx"
    if _within_rounding(data, claim) if approximate else data.holds(left, claim.relation, right):
        return ""
    detail = f"the left side is {algebra.show(left)} and the right side is {algebra.show(right)}"
    if claim.relation == "=" and algebra.show(left) == algebra.show(right):
        gap = algebra.largest(algebra.subtract(left, right))
        detail += f", which differ by {algebra.show(gap)}"
    return _describe_case(data, claim) + detail if describe else detail


def _describe_case(data: DataSet, claim: Claim) -> str:
    """The data, and the other symbols of the claim, as far as it depends on them."""
    used = list(symbols_in(node("group", claim.left, claim.right)))
    read = [t for t in map(parse, _DATA) if data.families[t.args[0].family] in data.cache.reads]
    shown = {}
    for tree in dict.fromkeys([*read, *used]):
        if tree.args[0].letter in "01I" or (tree in used and is_index(tree)):
            continue
        with suppress(StepError, Unbound):
            try:
                value = data.value(tree)
            except Unbound:
                tree = node("symbol", tree.args[0]._replace(bold=True))
                value = data.value(tree)
            if tree is parse(_DATA[0]) and value.shape[1] == 2 and all(value[:, 0] == 1):
                tree, value = parse(r"\mathbf{x}"), value[:, 1:]
            if algebra.as_matrix(value).size <= 36:
                shown[spell(tree)] = algebra.show(value)
    for letter in ("i", "j", "l", "g"):
        if (at := data.variables[letter].value) is not None:
            shown[letter] = str(at)
    listed = ", ".join(f"{name} = {value}" for name, value in list(shown.items())[:8])
    return f"with {listed}: " if listed else ""
