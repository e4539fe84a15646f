"""The random data that a reading's lines are tried on."""

from dataclasses import replace
from functools import lru_cache, reduce

from ...evaluating import population
from ...evaluating.scope import Head, Scope, define
from ...judging.declarations import declare, standard
from ...judging.free_symbols import declare_any, declare_random
from ...judging.judge import about_simple_regression
from ...reading.parser import parse
from ...reading.tree import Node, symbol
from .choices import LEVEL, LINE, RANDOM
from .meanings import BAR, Meaning
from .readings import Reading
from .survey import Survey, letters_in


# Scopes are made once, so that readings share what has been computed in them.
@lru_cache(256)
def _with_fixed_regressors(scope: Scope) -> Scope:
    for tex in (r"\mathbf{X}", r"\mathbf{Z}"):
        head = Head(parse(tex))
        if (found := scope.members(head.key.name).get(head.key)) and found.standard:
            scope = define(scope, head, population.as_observed(population.PRIMITIVES[tex]))
    return scope


@lru_cache(256)
def _declared(scope: Scope, text: str) -> Scope:
    return reduce(declare, text.split("; "), scope)


@lru_cache(256)
def _free(scope: Scope, tree: Node, meaning: Meaning) -> Scope:
    qualities = meaning.role.replace("symmetric", "definite").split()
    if "random" in qualities:
        return declare_random(scope, Head(tree), qualities)
    sizes = [parse(each) for each in meaning.tex.split(r"\times")] if meaning.tex else []
    return declare_any(scope, Head(tree), sizes, qualities)


_set = lru_cache(256)(replace)


def _highest_column(reading: Reading) -> int:
    """The largest j of any β_j or x_{ij} that is written out."""
    found = [0]
    for each in reading.survey.letters:
        role, tex = reading.chosen[each]
        if role == "coefficient" and not each.running:
            found.append(int(tex))
        elif tex.startswith("x_{i"):
            found += each.numbers
    return max(found)


def _is_simple(reading: Reading, scope: Scope) -> bool:
    survey = reading.survey
    # To be given X says nothing of how many columns it has.
    goal = [tree.rewrite(lambda p: p.args[1] if p.kind == "given" else p) for tree in survey.goal]
    if goal and about_simple_regression(reading.given, goal):
        return True
    return about_simple_regression(scope, [reading.translate(tree) for tree in survey.trees])


def _is_just_identified(survey: Survey) -> bool:
    """There are as many instruments as regressors, unless the text projects on them."""
    inverted = (letters_in(part) for part in survey.parts if part.kind == "power")
    projects = any({each.name.letter for each in used} == {"Z"} for used in inverted)
    return survey.uses("Z") and not (projects or survey.uses("P"))


def _with_free_letters(reading: Reading, scope: Scope) -> Scope:
    for name in reading.coefficients.rivals:
        scope = _free(scope, symbol(name), Meaning("any vector", "k"))
    letters = reading.survey.letters
    means = {
        each.name._replace(accents=BAR + each.name.accents) for each in letters if each.running
    }
    for each in letters:
        entry = each.running and any(each.is_kin(e) for e in letters if not e.indices)
        if reading.role(each).startswith("any ") and each.name not in means and not entry:
            tree = symbol(reading.own_name(each), *each.tree.args[1:])
            scope = _free(scope, tree, reading.chosen[each])
    return scope


def model(reading: Reading) -> Scope:
    """What was given, with the sizes, the errors and the free letters that the reading needs."""
    survey, chosen, scope = reading.survey, reading.chosen, reading.given
    if chosen["moments"] != RANDOM and survey.moments:
        scope = _with_fixed_regressors(scope)
    if (highest := _highest_column(reading)) > 1:
        scope = _declared(scope, f"k := {highest + 1}; n := {highest + 4}")
    if _is_just_identified(survey) and reading.given is standard():
        scope = _declared(scope, "L := k")
    if chosen["line"] != LINE:
        scope = _declared(scope, rf"\beta_{int(chosen['line'] == LEVEL)} := 0")
    scope = _declared(scope, r"any x_{\text{new}}, \mathbf{x}_{\text{new}} \in \mathbb{R}^k")
    scope = _with_free_letters(reading, scope)
    # Independent rows are slow, and only the moments of a sample mean need them.
    of_means = any(each.name.accents == BAR for each in letters_in(*survey.moments))
    independent = of_means and chosen["moments"] == RANDOM and not reading.coefficients.groups
    return _set(
        scope,
        simple_regression=_is_simple(reading, scope),
        errors=scope.errors if chosen["errors"].tex == "classical" else chosen["errors"].tex,
        independent_rows=scope.independent_rows or independent,
    )
