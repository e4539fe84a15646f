"""Give each line of a derivation, under one reading, the highest rung that it reaches."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Literal, NamedTuple

from ..errors import Degenerate, Mismatch, StepError, TooBig
from ..evaluating import algebra
from ..evaluating.scope import Scope, head_of
from ..judging.counterexamples import Claim
from ..judging.judge import explain
from ..reading.tokens import COMPARISONS
from ..reading.tree import Node, node, number, symbol, unwrap
from .argument import ZERO, Argument, has_moments, is_number, is_zero, mentions
from .hidden_slips import holds_by_luck
from .letters.coefficients import FIT
from .letters.meanings import DEFINED
from .letters.survey import Link, has, lone
from .starts import take_as_start

Rung = Literal[
    "always",
    "follows",
    "solution",
    "start",
    "definition",
    "untested",
    "false",
    "unsure",
    "unreadable",
    "unchecked",
]
FAILURES = ("false", "unsure", "unreadable")
_LOSSES = {"S", "L", "J", "Q", "C", "E", "R", "SSR", "SSE", "RSS", "MSE", "Err", r"\ell"}
_CENTRED = {"centred", "centered", "demeaned"}


class Verdict(NamedTuple):
    """One that did not hold keeps the scope in which it failed, for the message."""

    link: Link
    rung: Rung
    detail: str = ""
    claim: Claim | None = None
    scope: Scope | None = None
    misshapen: bool = False


def _has_decimals(*sides: Node) -> bool:
    return any(part.kind == "number" and part.args[1] for side in sides for part in side.walk())


def _at_face_value(side: Node) -> Node:
    """Within a calculation 0.7 is exact: as a rounded figure it would excuse almost any result."""

    def exact(part: Node) -> Node:
        one_figure = part.kind == "number" and part.args[0] * 10 ** part.args[1] < 10
        return number(part.args[0]) if one_figure else part

    calculates = any(has(kind, side) for kind in ("add", "product", "fraction"))
    return side.rewrite(exact) if calculates else side


class Ladder(Argument):
    def climb(self) -> list[Verdict]:
        """The verdicts, up to the first failure."""
        verdicts = []
        for link in self.reading.survey.links:
            try:
                verdict = self._judge(link)
            except (StepError, RecursionError) as error:
                verdict = Verdict(link, "unreadable", explain(error))
            if verdict.rung in FAILURES and link.chain.aside and link.chain.cue:
                verdict = verdict._replace(rung="untested", detail="a reason or a condition")
            verdicts.append(verdict)
            if verdict.rung in FAILURES:
                break
            self.seen.update(link.letters)
        return verdicts

    def _judge(self, link: Link) -> Verdict:
        for side in (link.before, link.side):
            if side.problem:
                return Verdict(replace(link, side=side), "unreadable", side.problem)
        if (claim := self._claim(link)) is None:
            return Verdict(link, "untested", "a limit or an approximation")
        if link.before is link.side:
            self.sides(claim, self.worlds.solution)  # it claims nothing, but should have a value
            return Verdict(link, "untested", "an expression")
        if self._defines(link, claim):
            with suppress(StepError):
                if (failure := self._failure(link, claim)).misshapen:
                    return failure
            return Verdict(link, "definition")
        rung, before = self._rung(link, claim), self.worlds
        if not rung and not take_as_start(self, link, claim):
            return self._failure(link, claim)
        self._note(link, claim, rung)
        return Verdict(link, rung or "start", claim=claim, scope=None if rung else before.solution)

    def _claim(self, link: Link) -> Claim | None:
        """The statement in the book's notation, if it can be tested. Decimals may be rounded."""
        left, right = (self.reading.translate(each, link) for each in (link.left, link.right))
        relation = "=" if link.side.relation in (":=", "=:", "") else link.side.relation
        rounded = _has_decimals(left, right)
        limit = any(each.name.letter == "plim" for each in link.letters)
        if relation not in COMPARISONS or limit or (relation == r"\approx" and not rounded):
            return None
        restrictions = (*link.chain.restrictions, *self.worlds.scope.restrictions)
        if rounded and relation == "=":
            left, right = _at_face_value(left), _at_face_value(right)
            relation = r"\approx" if _has_decimals(left, right) else "="
        return Claim(left, relation, right, restrictions)

    def _defines(self, link: Link, claim: Claim) -> bool:
        ways = ((link.left, claim.left, claim.right), (link.right, claim.right, claim.left))
        for typed, name, body in ways:
            letter, head = lone(typed), head_of(name)
            new = letter and letter not in self.seen and self.reading.chosen.get(letter) == DEFINED
            if letter and head and new:
                self.made_of[letter] = self.behind(set(link.letters) - {letter})
                self.worlds = self.worlds.defining(head, body)
                if letter.name.letter in _LOSSES and not letter.indices and self.is_of_fit(link):
                    self.gradients[symbol(FIT)] = node("derivative", head.symbol, symbol(FIT))
                return True
        return False

    def _rung(self, link: Link, claim: Claim) -> Rung | None:
        worlds = self.worlds
        # An estimate is random, so a moment of it cannot be tried at an arbitrary value. Nor
        # does it show anything that two sides are unequal at one.
        pinned = claim.relation == r"\ne" or (has_moments(claim) and not worlds.of_population)
        if not pinned and self.holds(claim, worlds.anywhere):
            return "always"
        if pinned and self.at_solution and self.holds(claim, worlds.solution):
            if self.is_of_fit(link):
                return "solution"
            return "follows" if worlds.premises else "always"
        if self.unmet and self.holds(self._substituted(claim), worlds.solution):
            return "follows"
        if pinned and self.at_solution:
            return None
        for rung, scope in self._lower_rungs():
            if self.holds(claim, scope):
                return None if not pinned and holds_by_luck(self, claim, scope) else rung
        return None

    def _substituted(self, claim: Claim) -> Claim:
        def known(tree: Node) -> Node:
            return self.unmet.get(tree, tree)

        return claim._replace(left=claim.left.rewrite(known), right=claim.right.rewrite(known))

    def _lower_rungs(self) -> Iterator[tuple[Rung, Scope]]:
        if self.worlds.premises:
            yield "follows", self.worlds.following
        conditions = [(gradient, ZERO) for gradient in self.gradients.values()]
        if self.at_solution and self.are_true_of_solution(*conditions):
            yield "solution", self.worlds.solution
        elif conditions:
            stationary = self.worlds.without("fit").fitting(*conditions)
            if self.can_meet(stationary):
                yield "follows", stationary.following
        if self.at_solution and self.reading.survey.words & _CENTRED:
            yield "follows", self.worlds.centred

    def _note(self, link: Link, claim: Claim, rung: Rung | None) -> None:
        """Keep what the lines below may build on."""
        if rung == "solution" and claim.relation == "=" and not has_moments(claim):
            more = self.worlds.fitting((claim.left, claim.right))
            self.worlds = more if self.can_meet(more) else self.worlds
        derivative = unwrap(claim.left)
        if derivative.kind == "derivative" and len(derivative.args) == 2:
            variable = derivative.args[1]
            of_loss = lone(unwrap(unwrap(link.left).args[0])) or has("series", derivative)
            if of_loss and mentions(FIT, variable):
                self.gradients.pop(symbol(FIT), None)
                self.gradients[variable] = derivative if is_zero(claim.right) else claim.right
        first = link.chain.sides[0].tree
        if self.unmet and first and is_number(claim.right):
            self.unmet[self.reading.translate(self.reading.survey.tidy(first), link)] = claim.right

    def _failure(self, link: Link, claim: Claim) -> Verdict:
        scope = self.worlds.solution if self.at_solution else self.worlds.following
        if self.holds(claim, scope):
            scope = self.worlds.anywhere
        detail, misshapen = "", False
        try:
            for left, right in self.sides(claim, scope):
                algebra.subtract(left, right)
        except TooBig:
            raise
        except (Mismatch, Degenerate) as error:
            detail, misshapen = str(error), isinstance(error, Mismatch)
        return Verdict(link, "false", detail, claim, scope, misshapen)
