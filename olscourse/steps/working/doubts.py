"""Whether a line that failed may be called false, or may only have been misunderstood.

A line that one small change would mend is a slip. Any other is false only if nothing about it was
guessed: not a letter, not a word, and not whether it is a claim at all.
"""

import re
from collections.abc import Container, Sequence
from itertools import pairwise

from ..judging.counterexamples import ORDERINGS
from ..judging.declarations import standard
from ..reading.tree import Node, symbol, unwrap
from .argument import ZERO, has_moments, is_number
from .ladder import Ladder, Verdict
from .letters.meanings import (
    COEFFICIENTS,
    DECLARED,
    HAT,
    THE_BOOKS,
    is_guess,
    is_random,
    is_the_books,
)
from .letters.survey import Letter, calls, free_indices, has, letters_in, lone
from .repairs import is_uneven
from .typed.typeset import show

# A sentence that may be saying something of the data or of a letter.
_ASSERTION = re.compile(
    r"\b(?:is|are|has|have|be|assum\w+|suppose|by|for|under|since|because|when) (?!that \$)[a-z]"
    r"|\$ on \$",
    re.IGNORECASE,
)
_OPERATION_IN_WORDS = re.compile(r"\$ (?:times|plus|minus|over|divided|squared|transpose|hat|bar)")
_LEFT_SIDE_IN_WORDS = re.compile(r"[^$]*\b(?!(?:this|that|which|it|so|and|then) )\w+ \$", re.I)
_SPECIAL_DATA = re.compile("dummy|binary|standardi|orthonormal|is square", re.I)
_RANDOM = re.compile("outcome|slope|intercept|fitted")
_DOTTED = re.compile(r"(?<![a-z] )\b[xy] \\times [xy]\b")  # as a dot is tokenised
_PROJECTIONS = ("projection", "residual maker")
_OF_THE_LINE = {"slope", "intercept"}
_ASSUMPTION = "it may rest on an assumption that I cannot build into a test"


def shown_name(letter: Letter) -> str:
    """The name under which a student sees a letter, and corrects its reading."""
    return show(letter.tree).text


class Doubts:
    """About the last of `verdicts`. `told` names the letters whose roles the student has given."""

    def __init__(self, ladder: Ladder, verdicts: Sequence[Verdict], told: Container[str]) -> None:
        *self.above, self.failure = verdicts
        self.ladder, self.link, self.survey = ladder, self.failure.link, ladder.reading.survey
        self.prose = self.survey.prose_down_to(self.link.side.line)
        last = self.survey.links[-1]
        leads_on = last.chain is not self.link.chain and last.chain.word != ","
        self.is_last = self.link.side.line == last.side.line and not leads_on
        # The letters of a question are not the student's to interpret.
        self.settled = self.survey.of_question | {
            each
            for each in self.survey.letters
            if shown_name(each) in told or ladder.reading.role(each) == DECLARED.role
        }

    def of_the_test(self) -> str:
        """Why the test itself says nothing, however near the line comes to holding."""
        link, claim = self.link, self.failure.claim
        if unknown := self._from_nowhere():
            name = shown_name(unknown[0])
            return f"I cannot tell what {name} is. Define it on a line above, as in {name} = …"
        line = self.prose.rpartition("\n")[2]
        if (link.chain.word == "of" and link.opens) or _OPERATION_IN_WORDS.search(line):
            return "it is partly in words. Type it in symbols"
        row = lone(link.left)
        if row and row.running and not free_indices(link.right) and re.match(r"(\w+ ){2}", line):
            return "it may be meant for only some of the rows. Use it in the next line instead"
        if link.side.implied:
            return "it has no equals sign, and is not equal to the line above"
        if self.failure.detail.startswith("index"):
            return f"a subscript does not fit my reading of its letter: {self.failure.detail}"
        bodies = (part.args[0] for part in (claim or link).left.walk() if part.kind == "series")
        if any(has("series", body) and not free_indices(body) for body in bodies):
            return "a sum seems to have nothing in it. Put brackets round what is summed"
        if doubt := self._other_notation():
            return doubt
        if self._is_variance_of_a_constant():
            return "I read what is inside its variance as a constant. Say what it is made of"
        uneven = is_uneven(link.left, link.right)
        no_value = self.failure.detail and not (self.failure.misshapen or uneven)
        assumed = bool(self.ladder.unmet or _SPECIAL_DATA.search(self.prose))
        if link.side.relation in ORDERINGS:
            given = (v.link.side.relation for v in self.above if v.rung == "start")
            assumed |= any(each in ORDERINGS for each in given)
        if (no_value and has("function", link.left, link.right)) or (assumed and link.letters):
            return _ASSUMPTION
        return ""

    def of_the_reading(self) -> tuple[str, str]:
        """What was guessed about a line that is no near miss, and how the student can settle it."""
        if not self.link.letters:
            return "", ""
        if guessed := self._guessed_letters():
            name = shown_name(guessed[0])
            doubt = f"it is not true of {name} as I read that letter"
            return doubt, f'Say what {name} is on a line above, with "let" before it'
        called = (inside for name, inside in calls(self.link.left) if name not in self.survey.known)
        if any(lone(unwrap(inside)) for inside in called):
            return "I read its brackets as a product", "Define a function before you use it"
        only_defined = all(each.rung == "definition" for each in self.above)
        if self.failure.misshapen and only_defined and not (self.is_last or self.settled):
            advice = "I take vectors to be columns, and X to have a row for each observation"
            return "its shapes do not fit as I read its letters", advice
        if self.survey.goal and (new := self._new_to_the_question()):
            doubt = f"it does not hold as I read {shown_name(new[0])}, which is new here"
            return doubt, "Look for a slip, and then at how the line was read"
        if self._may_carry_on_another_chain():
            return "I cannot tell which statement it carries on", "Give it a left side in symbols"
        if self.failure.misshapen or is_uneven(self.link.left, self.link.right):
            return "", ""
        if self.may_be_a_premise() or self._may_give_a_value():
            advice = 'If this is your own definition or assumption, put "let" before it'
            return "it does not hold in general", advice
        if self._rests_on_the_untested():
            return _ASSUMPTION, 'If it does, write that as an equation, with "assume" before it'
        return "", ""

    def _other_notation(self) -> str:
        """What books write for something other than what it was read as."""
        link, survey, role = self.link, self.survey, self.ladder.reading.role
        for each in set(link.letters) - self.settled:
            is_primed = each.tree in survey.functions and each in survey.transposed
            if is_primed or (
                survey.matrices and (shown_name(each), role(each)) == ("d", "any number")
            ):
                return "it may hold a derivative that I cannot read. Type it as in dS/db"
        for name, inside in calls(link.left):
            if show(name).text == "σ" and any(_RANDOM.search(role(e)) for e in letters_in(inside)):
                return "I read σ²(…) as a product. For a variance, type Var(…)"
        bare = not (free_indices(link.right) or has("series", link.right) or survey.matrices)
        if bare and survey.has_data and _DOTTED.search(" ".join(e.text for e in link.side.typed)):
            return "I read its dot as a product of numbers. Type a dot product as a sum"
        sums = (p.args for side in (link.left, link.right) for p in side.walk() if p.kind == "add")
        after = ((a, b) for terms in sums for a, b in pairwise(terms) if a.kind == "series")
        if any(free_indices(b) & set(map(symbol, a.args[2])) for a, b in after):
            return "I cannot tell where a sum ends. Put brackets round what is summed"
        return ""

    def _is_variance_of_a_constant(self) -> bool:
        claim, scope = self.failure.claim, self.failure.scope
        if not (claim and scope and any(p.args[:1] == ("Var",) for p in claim.left.walk())):
            return False
        return not is_number(claim.right) and self.ladder.holds(claim._replace(right=ZERO), scope)

    def _new_to_the_question(self) -> list[Letter]:
        """The letters that neither the question nor a line that held has shown to be understood."""
        reading = self.ladder.reading
        met = self.survey.of_question | self._letters_of("always", "follows", "solution")
        meant = {reading.translate(each.tree) for each in met}

        def is_unmistakable(each: Letter) -> bool:
            is_marked = each.name.label or each.name.bold or reading.role(each) in _OF_THE_LINE
            is_fixed = reading.role(each) in ("constant", "number of observations")
            return is_fixed or bool(is_marked and is_the_books(each, standard()))

        new = (each for each in self.link.letters if reading.translate(each.tree) not in meant)
        return [each for each in new if not is_unmistakable(each)]

    def _may_carry_on_another_chain(self) -> bool:
        line = self.link.before.line
        chains = {v.link.chain for v in self.above if v.link.side.line == line}
        is_named = line > 0 and bool(_LEFT_SIDE_IN_WORDS.match(self.prose.rpartition("\n")[2]))
        return line < self.link.side.line and (is_named or sum(not c.aside for c in chains) > 1)

    def _from_nowhere(self) -> list[Letter]:
        """Free letters that are new on one side, or are random in a way that was never said."""
        ladder, link, claim = self.ladder, self.link, self.failure.claim
        left, right = (set(filter(ladder.is_free, letters_in(s))) for s in (link.left, link.right))
        # In an identity among free letters, one of them may well cancel.
        shared = {each for each in right if any(map(each.is_kin, left))}
        new = (right - shared if shared else left | right) - ladder.seen
        # A second name for the slope is more likely to be something else, such as a count.
        taken = _OF_THE_LINE & {ladder.reading.role(each) for each in ladder.seen}
        unmet = set(link.letters) - ladder.seen - self.settled
        new |= {e for e in unmet if shown_name(e) in ("m", "c") and ladder.reading.role(e) in taken}
        if claim and has_moments(claim):
            new |= {
                each
                for each in ladder.behind(link.letters)
                if ladder.reading.role(each) in ("any number", "any vector")
                and is_random(each, self.survey)
            }
        return [each for each in self.survey.letters if each in new]

    def _letters_of(self, *rungs: str) -> set[Letter]:
        links = (v.link for v in self.above if v.rung in rungs and v.link.side.relation == "=")
        return self.ladder.behind(each for link in links for each in link.letters)

    def _is_identity(self) -> bool:
        """Whether it only rearranges the letters of its left side."""
        left, right = (self._variables(side) for side in (self.link.left, self.link.right))
        return bool(right) and right == left

    def _variables(self, side: Node) -> set[str]:
        fixed = ("constant", "number of observations")
        return {e.name.letter for e in letters_in(side) if self.ladder.reading.role(e) not in fixed}

    def _is_unknown(self, letter: Letter) -> bool:
        """Whether it is free, or is taken as the book's for want of any other meaning."""
        by_default = self.ladder.reading.role(letter) == THE_BOOKS and not letter.indices
        return by_default or self.ladder.is_free(letter)

    def _borne_out(self) -> set[Letter]:
        """The letters that the lines above show to have been understood."""
        if self.failure.misshapen:
            fitted = self._letters_of("always", "follows", "solution", "start")
            return {e for e in fitted if e.indices or self.ladder.reading.role(e) != THE_BOOKS}
        if self.failure.detail:  # that a line has no value at all is no sign of understanding
            return set()
        # What is always true, or is given, is so whatever an unknown letter stands for.
        known = {e for e in self._letters_of("always", "start") if not self._is_unknown(e)}
        arbitrary = set(self.survey.varied)
        if self._is_identity():
            used = self.ladder.behind(self.link.letters) - self._letters_of("start")
            arbitrary |= {each for each in used if not each.name.accents}
        if self.link.left.args[:1] == ("tr",) and not self._variables(self.link.right):
            # Only of a projection would the trace be a count.
            known |= {e for e in self.link.letters if self.ladder.reading.role(e) in _PROJECTIONS}
        free = set(filter(self.ladder.is_free, arbitrary))
        # A free letter that nothing has introduced or pinned down has merely cancelled.
        loose = {e for e in self.link.letters if not self.ladder.is_constrained(e)}
        loose = set(filter(self.ladder.is_free, loose)) - self._letters_of("start", "definition")
        return (self._letters_of("follows", "solution") - loose) | known | free

    def _guessed_letters(self) -> list[Letter]:
        if not self.survey.has_data:  # then letters are numbers, and nothing more
            return []
        used = self.ladder.behind(self.link.letters) | self._letters_of("start", "definition")
        open_to_doubt = used - self._borne_out() - self.settled
        return [
            each
            for each in self.survey.letters
            if each in open_to_doubt and (self._is_unknown(each) or is_guess(each, self.survey))
        ]

    def may_be_a_premise(self) -> bool:
        """Whether it is the first word on something, and more is then built on it."""
        ladder, link = self.ladder, self.link
        is_calculation = link.before.line != link.side.line or (
            self._is_identity() and len(link.chain.sides) > 2
        )
        if not link.opens or is_calculation or self.is_last or self.survey.of_goal:
            return False
        if all(each.link.side.line == link.side.line for each in self.above):
            return True
        if ladder.gradients or "fit" in ladder.worlds.premises:
            return False
        # The second equation of a system has the same unknowns, and is new only on its right.
        in_system = all(each.rung == "start" for each in self.above) and not lone(link.left)
        is_new = set(letters_in(link.right)) - ladder.seen
        if in_system and is_new and any(map(ladder.rival, link.letters)):
            return True
        met = {ladder.reading.translate(each.tree) for each in ladder.seen | self.settled}
        return any(ladder.reading.translate(e.tree) not in met for e in letters_in(link.left))

    def _may_give_a_value(self) -> bool:
        """Whether it may set up a special case, as m = 0 does, or define a letter after its use."""
        name, right, reading = lone(self.link.left), self.link.right, self.ladder.reading
        if not (name and self.link.opens) or self.survey.goal or name.name.accents == HAT:
            return False
        given = [v.link for v in self.above if v.rung in ("start", "definition")]
        is_named = name in (lone(each.left) for each in given)
        role = reading.role(name)
        if is_number(right) or right.kind == "symbol":
            is_the_questions = role == DECLARED.role and not is_the_books(name, standard())
            if is_named or is_the_questions or role == "penalty":
                return True
        used = [e for v in self.above for e in v.link.letters]
        is_loose = len(given) == len(self.above) and "outcome" not in map(reading.role, used)
        is_open = role in (*COEFFICIENTS, "penalty") and name.name in (e.name for e in used)
        return is_loose and is_open and not is_named

    def _rests_on_the_untested(self) -> bool:
        """Whether it comes after words or a step that were not understood."""
        skipped = any(
            (each.rung == "untested" and each.link.before is not each.link.side)
            or (each.rung in ("start", "definition") and each.link.chain is self.link.chain)
            for each in self.above
            if not lone(each.link.left) or is_number(self.link.right)
        )
        return not self.settled and (skipped or bool(_ASSERTION.search(self.prose)))
