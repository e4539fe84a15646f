"""Whether a statement that does not follow may be a starting point, as a slip may not."""

import re
from collections.abc import Iterator, Sequence

from ..evaluating import algebra
from ..evaluating.scope import Head, head_of
from ..judging.counterexamples import Claim
from ..judging.declarations import standard
from ..reading.tree import Name, Node, node, number, symbol, unwrap
from .argument import ZERO, Argument, has_moments, is_number, is_zero, mentions
from .letters.coefficients import FIT, TRUE
from .letters.meanings import BAR, DECLARED, HAT, is_the_books
from .letters.survey import Letter, Link, free_indices, has, letters_in, lone
from .worlds import COLUMNS, Premises, Worlds

_MEAN = symbol(Name("x", accents=BAR))
_WEIGHTING = re.compile("weight|instrument|errors' variance|own standard deviation")
# Estimators that give the true line when the points lie on it.
_EXACT = re.compile("iv|[2t]sls|[gw]ls", re.IGNORECASE)


def take_as_start(argument: Argument, link: Link, claim: Claim) -> bool:
    """If it may be, add it to the premises."""
    start = _Candidate(argument, link, claim)
    if claim.relation not in ("=", r"\approx"):
        return start.is_said() or start.is_bound()
    if start.is_model():
        return True
    if start.is_said() or start.is_about_data() or (link.chain.cue == "reason" and start.free):
        start.assume()
        return True
    if start.is_first_order_condition():
        varied = [each for each in argument.reading.survey.varied if each in start.letters]
        if not any(map(argument.adopt, start.ways_to_meet(varied))):
            argument.unmet[claim.left] = claim.right
        return True
    if has("derivative", claim.left, claim.right):
        return start.is_gradient_of_unknown_loss()
    if not (link.opens or is_zero(claim.right)) or (link.side.line and not link.before.line):
        return False
    if argument.reading.survey.goal and not argument.reading.survey.links[0].side.line:
        return False  # the question has said where to start
    return start.conditions_the_fit() or start.conditions_other_letters()


class _Candidate:
    def __init__(self, argument: Argument, link: Link, claim: Claim) -> None:
        self.argument, self.link, self.claim = argument, link, claim
        self.reading = reading = argument.reading
        self.equation = (claim.left, claim.right)
        self.letters = argument.behind(link.letters)
        self.free = [each for each in link.letters if argument.is_free(each)]
        self.stands_alone = len(link.chain.sides) == 2
        self.solved = lone(link.left)
        self.of_fit = argument.is_of_fit(link)
        roles = {each: reading.role(each) for each in self.letters}
        self.weighted = any(map(_WEIGHTING.search, roles.values()))
        # Letters for which ordinary least squares has no place.
        self.foreign = {e for e in self.letters if argument.is_free(e) or roles[e] == "penalty"}
        given = (each for each in self.letters if roles[each] == DECLARED.role)
        if not reading.survey.goal:
            self.foreign |= {each for each in given if not is_the_books(each, standard())}
        blocks = {each for each in self.letters if roles[each] == "block of regressors"}
        if len(blocks) == 1 and self.solved and not self.solved.name.bold:
            self.foreign |= blocks  # the short regression

    def is_said(self) -> bool:
        chain = self.link.chain
        is_worked_out = chain.word == "take" and not self.solved  # as in "take dS/db = ..."
        is_fixed = self.solved in [each for each in self.reading.survey.of_goal if each.running]
        said = chain.cue == "assumed" and self.link.opens and not (is_worked_out or is_fixed)
        return self.link.side.line == 0 or said

    def is_bound(self) -> bool:
        """Such as λ > 0, or Cov(z, x) ≠ 0."""
        relevance = has_moments(self.claim) and self.claim.relation == r"\ne"
        bounded = bool(self.free or self.solved or relevance)
        return bounded and self.stands_alone and is_number(self.claim.right)

    def is_model(self) -> bool:
        """`y = ... + u` says how the outcome comes about, and `y = a + bx` what is to be fitted."""
        argument, head = self.argument, head_of(self.claim.left)
        if not (self.solved and head and self.link.opens):
            return False
        if self.solved in argument.seen and (self.solved.running or self.reading.survey.matrices):
            return False
        roles = {self.reading.role(each) for each in letters_in(self.link.right)}
        if self.reading.role(self.solved) == "fitted value" and roles == {"regressor"}:
            return argument.adopt(argument.worlds.fitting(self.equation))  # as in ŷ = 4 + 3x
        if self.reading.role(self.solved) != "outcome" or "outcome" in roles:
            return False
        if "error" in roles and not self.of_fit:
            argument.worlds = argument.worlds.defining(head, self.claim.right)
            return True
        return not roles & {"residual", "fitted value"} and self._is_true_on_the_line(self.claim)

    def is_about_data(self) -> bool:
        """A figure such as Σx = 15, or x̄ = 0, which says that the data are centred."""
        argument, (left, right) = self.argument, self.equation
        roles = [self.reading.role(each) for each in self.letters]
        if not (is_number(right) and roles) or self.free or DECLARED.role in roles:
            return False
        new = self.stands_alone and not (self.of_fit or has_moments(self.claim))
        # Such as n = 5, or the point x = 2.
        named = self.solved and not self.solved.running
        unknown = argument.unmet or self.solved not in argument.seen or free_indices(left)
        if new and named and unknown:
            return True
        if is_zero(right):
            summed = unwrap(left.args[0] if left.kind == "series" and not left.args[5:] else left)
            of_data = any(role.endswith(("regressor", "outcome")) for role in roles)
            return new and of_data and summed.kind == "symbol" and not free_indices(left)
        # Identities have small whole numbers on the right, and data have others.
        if right in (number(1), number(2)):
            return False
        values = {algebra.show(v) for v, _ in argument.sides(self.claim, argument.worlds.solution)}
        return len(values) > 1 and (new or not argument.unmet) and not self.reading.survey.of_goal

    def is_first_order_condition(self) -> bool:
        trees = [self.reading.survey.tidy(s.tree) for s in self.link.chain.sides if s.tree]
        return any(map(is_zero, self.equation)) and has("derivative", *trees)

    def is_gradient_of_unknown_loss(self) -> bool:
        """Of a function that was never written down, and is not the sum of squares."""
        left = unwrap(self.link.left)
        if not (self.link.opens and left.kind == "derivative" and (self.foreign or self.weighted)):
            return False
        loss = lone(unwrap(left.args[0]))
        return loss is not None and loss not in self.argument.made_of

    def conditions_the_fit(self) -> bool:
        """A condition that an estimator might be chosen to meet."""
        argument, worlds = self.argument, self.argument.worlds
        if not (mentions(FIT, *self.equation) or (self.weighted and self.of_fit)):
            return False
        if mentions(TRUE, *self.equation) or mentions(Name("u"), *self.equation):
            return False
        if any(map(argument.rival, set(self.link.letters) - argument.seen)):
            return False  # it is the new estimator that has to meet it
        # An expression that is worked on down the page claims an identity.
        carries_on = self.link.chain.sides[-1].line > self.link.side.line
        if carries_on and not (self.solved or any(map(is_zero, self.equation))):
            return False
        if has_moments(self.claim) and not self.reading.of_population:
            return False
        if self.foreign - argument.behind(argument.seen):
            afresh = worlds.without("fit").fitting(self.equation)
            return argument.adopt(worlds.fitting(self.equation)) or argument.adopt(afresh)
        if self.foreign and "fit" not in worlds.premises and not argument.gradients:
            return argument.adopt(worlds.fitting(self.equation))
        claim = self.claim
        if not argument.seen and claim.left.kind == "series" and is_zero(claim.right):
            # The line may be written as a + b(x - x̄).
            claim = claim._replace(left=claim.left.rewrite(lambda p: ZERO if p is _MEAN else p))
        if self._is_a_result() or not any(map(self._is_true_on_the_line, (self.claim, claim))):
            return False
        # Equations that have no solution, such as Xb = y, can open a derivation.
        opens = not (argument.seen or self.solved or has("series", *self.equation))
        return argument.adopt(worlds.fitting(self.equation)) or opens

    def _is_a_result(self) -> bool:
        """A formula for the book's own β̂, or for the unknown of a derivative above."""
        if not self.solved:
            return False
        whole = self.solved.indices or self.reading.survey.matrices
        reserved = self.solved.name.accents == HAT and whole and not self.weighted
        return bool((reserved and self.argument.at_solution) or self.argument.gradients)

    def _is_true_on_the_line(self, claim: Claim) -> bool:
        return self.argument.holds(claim, self.argument.worlds.exact_fit)

    def conditions_other_letters(self) -> bool:
        """Another estimator, or a constraint on free letters, such as Σk_i = 0."""
        argument, link = self.argument, self.link
        rivals = [each for each in link.letters if argument.rival(each)]
        # A sample moment may be set to zero, or to a number that the question gives.
        known = {self.reading.role(each) for each in letters_in(link.right)} == {DECLARED.role}
        is_set = is_zero(self.claim.right) or (known and has("series", link.left))
        moment = self.stands_alone and is_set and not has_moments(self.claim)
        if set(rivals) - argument.seen or (rivals and moment):
            movable = rivals if self._could_be_as_named(rivals[0]) else []
        elif self.stands_alone and (is_zero(self.claim.right) or not self.of_fit):
            movable = self._unknowns()
        else:
            return False
        return any(map(argument.adopt, self.ways_to_meet(movable, or_the_fit=False)))

    def _could_be_as_named(self, rival: Letter) -> bool:
        def as_true(tree: Node) -> Node:
            if tree.kind == "symbol" and tree.args[0].label.startswith("_{rival"):
                return symbol(TRUE._replace(bold=tree.args[0].bold), *tree.args[1:])
            return tree

        left, right = (side.rewrite(as_true) for side in self.equation)
        named = _EXACT.search(rival.name.label) and not has_moments(self.claim)
        return not named or self._is_true_on_the_line(Claim(left, "=", right))

    def _unknowns(self) -> list[Letter]:
        """A free letter on both sides makes a line an identity, unless another is solved for."""
        argument, link = self.argument, self.link
        sides = [letters_in(link.left), letters_in(link.right)]
        shared = {each for each in self.free if all(any(map(each.is_kin, s)) for s in sides)}
        found = [each for each in self.free if each not in shared]
        # One of a system of equations, such as 3a + 6b = 9, may move one more of its unknowns.
        above = argument.worlds.premises.get("own", Premises()).equations
        rights = [self.claim.right, *(right for _, right in above)]
        figure = all(map(is_number, rights)) and not all(map(is_zero, rights))
        system = figure and len(self.free) > 1 and not argument.reading.survey.has_data
        if any(map(argument.is_constrained, self.free)) and not system:
            found = [e for e in found if argument.is_constrained(e) or e not in argument.seen]
        return [each for each in found if not shared or each in self.reading.survey.solved_for]

    def ways_to_meet(self, letters: Sequence[Letter], or_the_fit: bool = True) -> Iterator[Worlds]:
        """The premises with this one added, for each of the letters that could be its unknown."""
        worlds, reading = self.argument.worlds, self.reading
        for each in sorted(letters, key=lambda each: each not in reading.survey.solved_for):
            if rival := self.argument.rival(each):
                yield worlds.assuming("rival", [Head(symbol(rival))], self.equation)
            elif reading.role(each) == "any positive number":
                # A variance stands below the line, so clear that before solving for it.
                sigma = reading.translate(each.tree)
                gap = node("add", self.claim.left, node("negative", self.claim.right))
                for power in (4, 3, 2, 0):
                    cleared = node("product", node("power", sigma, number(power)), gap)
                    yield worlds.assuming("rival", [Head(sigma, squared=True)], (cleared, ZERO))
            elif self.argument.is_free(each):
                yield worlds.assuming("own", [Head(reading.translate(each.tree))], self.equation)
        if self.of_fit and or_the_fit:
            yield worlds.fitting(self.equation)

    def assume(self) -> None:
        """Meet it by whatever can be moved, the data last of all."""
        worlds = self.argument.worlds
        ways = list(self.ways_to_meet(self.link.letters))
        linear = is_zero(self.claim.right) and not has_moments(self.claim)
        if self.of_fit:
            ways.append(worlds.without("fit").fitting(self.equation))
        elif linear and not self.reading.survey.matrices:
            ways += [worlds.assuming("data", [column], self.equation) for column in COLUMNS]
        if not any(map(self.argument.adopt, ways)):
            self.argument.unmet[self.claim.left] = self.claim.right
