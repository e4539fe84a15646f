"""Explain a false line: name the slip, and give a counterexample that can be done by hand."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from ..errors import StepError
from ..evaluating import algebra
from ..evaluating.data_set import DataSet, Unbound
from ..evaluating.scope import Head, Scope
from ..judging.counterexamples import Claim
from ..judging.declarations import assign, standard
from ..reading.parser import parse
from ..reading.tree import Name, Node, unwrap
from .argument import ZERO, has_moments, is_number
from .doubts import Doubts
from .hidden_slips import slip_in_a_zero
from .ladder import Ladder, Verdict
from .letters.choices import FIXED, RANDOM, SAMPLE
from .letters.coefficients import FIT
from .letters.meanings import is_random
from .letters.survey import lone
from .repairs import SIGN, is_uneven, repairs
from .typed.typeset import show

# Three points each, with whole means, slopes and intercepts: x, y, and u = y - 1 - x.
_SMALL_DATA = (("(1, 2, 3)", "(2, 1, 6)", "(0, -2, 2)"), ("(0, 1, 5)", "(4, 1, 16)", "(3, -1, 10)"))
_SMALL_OMEGA = r"\begin{bmatrix} 1 & 0 & 0 \\ 0 & 1 & 0 \\ 0 & 0 & 4 \end{bmatrix}"
_PENALTY = parse(r"\lambda")
_LONGEST_NUMBER = 6
_MOST_REPAIRS = 150
_OUT_OF_SUM = (
    "One side depends on i and the other does not. "
    "Something that changes with i cannot be taken out of a sum, or cancelled inside one"
)


def _mended(ladder: Ladder, claim: Claim, scope: Scope) -> tuple[Claim | None, str]:
    """The claim with a small change that makes it hold, and the name of the slip."""
    changes = [
        *((claim._replace(right=tree), slip) for tree, slip in _some(repairs(claim.right))),
        *((claim._replace(left=tree), slip) for tree, slip in _some(repairs(claim.left, False))),
    ]
    changes.sort(key=lambda change: (change[1] != SIGN, "factor of" not in change[1]))
    for mended, slip in changes:
        with suppress(StepError):
            # To make the sides the same, as A² = A would be with no square, mends nothing.
            if mended.left is not mended.right and ladder.holds(mended, scope):
                return mended, slip
    return None, _OUT_OF_SUM if is_uneven(claim.left, claim.right) else ""


def _some(changes: Iterator[tuple[Node, str]]) -> Iterator[tuple[Node, str]]:
    return islice(changes, _MOST_REPAIRS)


def _rescales(mended: Claim, claim: Claim) -> bool:
    """Whether the change is to the whole of what one letter is said to be."""
    name = lone(claim.left)
    if not name or name.name.family == FIT.family:
        return False
    return claim.right in map(unwrap, (a for a in mended.right.args if isinstance(a, Node)))


def _case(ladder: Ladder, verdict: Verdict, claim: Claim, scope: Scope) -> str:
    """The values of the student's letters and of the two sides, where the claim first fails."""
    reading, link = ladder.reading, verdict.link

    def values(data: DataSet) -> str:
        left, right = data.value(claim.left), data.value(claim.right)
        if data.holds(left, "=" if claim.relation == r"\approx" else claim.relation, right):
            return ""
        shown = {}
        read = {name for name in "xy" if data.families[Name(name).family] in data.cache.reads}
        if reading.survey.moments and reading.chosen["moments"] not in SAMPLE:
            read &= {"x"} if reading.chosen["moments"] == FIXED else set()
        x = r"\mathbf{x}" if scope.simple_regression else r"\mathbf{X}"
        for name, tex in (("x", x), ("y", r"\mathbf{y}")):
            if name in read:
                shown[tex[-2]] = data.value(parse(tex))
        for each in (each for each in link.letters if not is_random(each, reading.survey)):
            is_function = each.tree in {*reading.survey.functions, *reading.survey.known}
            if (
                not is_function
                and reading.role(each) != "constant"
                and show(each.tree).text not in shown
            ):
                with suppress(StepError, Unbound):
                    shown[show(each.tree).text] = data.value(reading.translate(each.tree, link))
        listed = [
            f"{name} = {algebra.show(value)}"
            for name, value in shown.items()
            if algebra.as_matrix(value).size <= 16
        ][:8]
        listed += [f"{i} = {data.variables[i].value}" for i in "ij" if data.variables[i].value]
        sides = f"left side is {algebra.show(left)} and the right side is {algebra.show(right)}"
        return f"With {', '.join(listed)}, the {sides}" if listed else f"The {sides}"

    found = ladder.search.run(
        scope, ladder.budget, lambda data: data.cases(lambda: values(data)), 4
    )
    return next((text for cases in found for _, text in cases if text), "")


def _small_scopes(ladder: Ladder, claim: Claim, scope: Scope) -> Iterator[Scope]:
    """Three points, if the data are free to be replaced, and then the scope itself."""
    reading = ladder.reading
    free = all(scope.family(Name(name)) is standard().family(Name(name)) for name in "ykn")
    fixed = reading.chosen["moments"] != RANDOM or not reading.survey.moments
    if free and fixed and reading.given.family(Name("x")) is standard().family(Name("x")):
        erring = any("error" in reading.role(each) for each in reading.survey.letters)
        for x, y, u in _SMALL_DATA:
            data = {r"\mathbf{x}": x}
            if not reading.survey.moments or reading.chosen["moments"] in SAMPLE:
                data |= {r"\bm\beta": "(1, 1)", r"\mathbf{u}": u} if erring else {r"\mathbf{y}": y}
            if not has_moments(claim) and reading.survey.uses(r"\Omega"):
                data[r"\bm\Omega"] = _SMALL_OMEGA
            small = scope
            for name, value in data.items():
                small = assign(small, Head(parse(name)), parse(value))
            yield small
    yield scope


def _rounded(case: str) -> str:
    def short(found: re.Match[str]) -> str:
        return f"{float(Fraction(found[0])):.4g}" if len(found[0]) > _LONGEST_NUMBER else found[0]

    text = re.sub(r"\d+[./]\d+", short, case)
    return text if text == case else f"{text} (decimals are rounded)"


def _counterexample(ladder: Ladder, verdict: Verdict, claim: Claim, scope: Scope) -> str:
    case = ""
    for each in _small_scopes(ladder, claim, scope):
        with suppress(StepError):
            if case := _rounded(_case(ladder, verdict, claim, each)):
                break
    if ladder.at_solution and ladder.holds(claim, ladder.worlds.solution):
        case += ". The sides do agree at the least squares solution, but the step is not valid"
    return case


def is_near_miss(ladder: Ladder, verdict: Verdict) -> bool:
    """Whether a small change mends it, other than to the sign or the scale of a definition."""
    assert verdict.claim and verdict.scope
    mended, _ = _mended(ladder, verdict.claim, verdict.scope)
    return mended is not None and not _rescales(mended, verdict.claim)


def overlooked(ladder: Ladder, verdict: Verdict) -> str:
    """Why a line that was let through looks like a slip all the same, if it does."""
    claim, chain = verdict.claim, verdict.link.chain
    if not claim or claim.relation != "=":
        return ""
    if verdict.rung in ("always", "solution") and (slip := slip_in_a_zero(ladder, claim)):
        return f"its sides agree only because both are zero. {slip}"
    is_said = verdict.rung in ("start", "untested") and chain.cue and not is_number(claim.right)
    # With no penalty, a formula for ridge regression is one for least squares.
    is_ridge = verdict.rung == "start" and lone(claim.left) and _PENALTY in claim.right.walk()
    if (is_said or is_ridge) and verdict.scope:
        scope = assign(verdict.scope, Head(_PENALTY), ZERO) if is_ridge else verdict.scope
        mended, slip = (None, "") if ladder.holds(claim, scope) else _mended(ladder, claim, scope)
        if mended and not _rescales(mended, claim):
            return f"it is put as given, but one small change would make it true. {slip}"
    return ""


def explained(ladder: Ladder, verdict: Verdict, doubts: Doubts) -> tuple[str, Verdict]:
    """The name of the slip, if it has one, and the verdict with a counterexample or a doubt."""
    claim, scope, detail = verdict.claim, verdict.scope, verdict.detail.capitalize()
    assert claim and scope
    if doubt := doubts.of_the_test():
        return "", verdict._replace(rung="unsure", detail=doubt)
    if not detail:
        detail = _counterexample(ladder, verdict, claim, scope)
    elif not verdict.misshapen:
        detail += ", whatever the data"
    doubt, advice = doubts.of_the_reading()
    has_value = not verdict.detail
    worth_trying = has_value or (doubt and verdict.misshapen)
    mended, hint = _mended(ladder, claim, scope) if worth_trying else (None, "")
    # Books differ on the sign and the scale of what they define.
    if doubt and (not mended or (doubts.may_be_a_premise() and _rescales(mended, claim))):
        return "", verdict._replace(rung="unsure", detail=f"{doubt}. {detail}. {advice}")
    if verdict.misshapen:
        square = "Only a square matrix has an inverse, a power or a trace"
        hint = square if "square" in detail else "The shapes do not fit"
    return hint, verdict._replace(detail=detail)
