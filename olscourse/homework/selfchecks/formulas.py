"""Typed algebra, read and evaluated by the step checker."""

import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from olscourse import steps
from olscourse.homework.selfchecks.errors import HomeworkError
from olscourse.homework.selfchecks.numbers import Numbers, agree
from olscourse.steps.errors import TooBig
from olscourse.steps.evaluating.data_set import Budget, DataSet
from olscourse.steps.evaluating.scope import Head, find
from olscourse.steps.judging.answers import allowed_names, declared, names_in
from olscourse.steps.judging.counterexamples import Search
from olscourse.steps.reading.parser import parse
from olscourse.steps.reading.tokens import tokenise
from olscourse.steps.reading.tree import Node, is_index, node, spell, symbols_in, unwrap
from olscourse.steps.working.letters.choices import options
from olscourse.steps.working.letters.readings import Reading
from olscourse.steps.working.letters.survey import Survey
from olscourse.steps.working.typed.lines import Working
from olscourse.steps.working.typed.typeset import plain, show

CACHE_SIZE = 256  # A set's answers and mistakes, and the commonest derivations in a class.
# With no font for mathematics, Chromium draws a bar on top of its letter unless it is lifted.
FRAME = (
    "<style>.checked-lines mover > mo:last-child {{ padding-bottom: .15em }}</style>"
    '<div class="tex2jax_ignore mathjax_ignore">{}</div>'
)
CANNOT_EVALUATE = (steps.StepError, ArithmeticError, RecursionError)


@dataclass(frozen=True)
class Expression:
    """One expression, in the book's notation."""

    tree: Node
    text: str  # As it was typed, but without TeX.
    forbidden: frozenset[str]
    results: list[Numbers]  # On the step checker's fixed data sets. Empty if it has no value.
    cost: int  # The arithmetic that those took.

    @property
    def symbols(self) -> frozenset[Node]:
        return frozenset(symbols_in(self.tree))

    @property
    def is_trivial(self) -> bool:
        """Whether it is a number or one symbol, as the side of a condition often is."""
        return unwrap(self.tree).kind == "symbol" or not self.symbols

    def equals(self, other: "Expression") -> bool:
        return bool(self.results) and agree(self.results, other.results, 1e-9)


@lru_cache(4 * CACHE_SIZE)
def expression(typed: Node, given: str, symbols: str) -> Expression:
    """Read an expression alone, so that no other line can change what its letters mean."""
    allowed, tree = allowed_names(symbols), typed
    if not names_in(typed) <= allowed:
        with suppress(*CANNOT_EVALUATE):
            context = [each for name in sorted(allowed) if (each := _symbol(name))]
            survey, scope = Survey(Working([], {}, frozenset()), [typed, *context]), declared(given)
            likeliest = {key: listed[0] for key, listed in options(survey, scope, {}).items()}
            tree = Reading(survey, scope, likeliest).in_book_notation(survey.tidy(typed))
    budget, results = Budget(), []
    try:
        results = _results(tree, given, budget)
    except TooBig:
        raise
    except CANNOT_EVALUATE:
        pass
    used = names_in(tree.rewrite(_without_limits))
    forbidden = frozenset(used - allowed | _stray_letters(tree, symbols))
    return Expression(tree, show(typed).text, forbidden, results, Budget().left - budget.left)


def is_misdefined(name: Expression, meaning: Expression, given: str) -> bool:
    """Whether one of the book's symbols is said to be a formula that it is not."""
    definition = find(declared(given), Head(name.tree).key)
    fits = [each.shape for each in name.results] == [each.shape for each in meaning.results]
    is_comparable = definition and definition.standard and meaning.symbols and fits
    return bool(is_comparable) and not name.equals(meaning)


def _without_limits(part: Node) -> Node:
    """A sum may run to n, even if the answer is not to use n."""
    return node("series", *part.args[:3]) if part.kind == "series" else part


def _stray_letters(tree: Node, symbols: str) -> set[str]:
    """Letters such as m and s, which could be indices, but which index nothing here."""
    used = set(symbols_in(tree))
    indices = {part for each in used for index in each.args[1:] for part in index.walk()}
    letters = {spell(each) for each in used - indices if is_index(each)}
    return letters - {"i", "j", *map(str.strip, symbols.split(","))}


def declarations(given: str, answer: str, symbols: str) -> str:
    """The declarations, with k = 2 added if the question is about simple regression."""
    if not all(isinstance(t, str) and t == steps.restore_backslashes(t) for t in [answer, symbols]):
        raise HomeworkError('answer and symbols must each be TeX, with an r before it: r"n, x_i".')
    try:
        return f"k := 2\n{given}" if steps.is_simple_regression(answer, given, symbols) else given
    except steps.StepError as error:
        raise HomeworkError(f"The formula cannot be worked out: {error}.") from error


@lru_cache(CACHE_SIZE)
def evaluate(tex: str, given: str) -> list[Numbers]:
    """The values of an author's formula."""
    try:
        return _results(parse(tex), given, Budget())
    except CANNOT_EVALUATE as error:
        raise HomeworkError(f"The formula {tex} cannot be worked out: {error}.") from error


def _results(tree: Node, given: str, budget: Budget) -> list[Numbers]:
    def on(data: DataSet) -> list[float]:
        return [float(entry) for entry in data.entries(tree)]

    values = sum(Search().run(declared(given), budget, on), [])
    return [Numbers([len(values)], values)]


def _symbol(name: str) -> Node | None:
    """The tree of a symbol's name, or None for an operator's."""
    with suppress(steps.StepError):
        return tree if (tree := parse(tokenise(name))).kind == "symbol" else None
    return None


def listed(names: Iterable[str]) -> str:
    """Names of symbols for a message, without TeX."""
    shown = (
        show(tree).text if (tree := _symbol(name)) else plain(name.replace(r"\operatorname", ""))
        for name in map(str.strip, names)
    )
    return ", ".join(shown)


def tidied(tex: str) -> str:
    """Without comments, and without the damage done by a missing r before the quotes."""
    tex = re.sub(r"(?m)[ \t][#%][ \t].*", "", steps.restore_backslashes(tex))
    return re.sub(r"\\not\s*=", r"\\ne ", tex)


def with_hats(tex: str, symbols: str) -> str:
    """If the answer is to use the estimates, b0 and b1 are those, unless the text has both."""
    if not re.search("(?<![TtWw])hat|[\u0302ˆ]", tex):
        for j in re.findall(r"\\hat\{\\beta\}_(\d)", symbols):
            tex = re.sub(rf"b(?:_?{j}|_\{{{j}\}}|{'₀₁₂₃₄₅₆₇₈₉'[int(j)]})", f" β\u0302_{j} ", tex)
    return tex


@lru_cache(CACHE_SIZE)
def checked(tex: str, given: str) -> steps.Result:
    return steps.check(tidied(tex), given)


def show_lines(tex: str, given: str, only_if_ok: bool) -> None:
    """In a notebook, typeset the lines with their numbers and ticks."""
    if "ipykernel" not in sys.modules or (only_if_ok and not checked(tex, given).ok):
        return
    from IPython import display, get_ipython

    if hasattr(get_ipython(), "kernel") and (lines := checked(tex, given).lines_html):
        display.display_html(FRAME.format(lines), raw=True)
