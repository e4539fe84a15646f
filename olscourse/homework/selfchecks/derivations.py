"""Find which expression of a derivation is its answer.

The choice goes by how each expression is stated, and not by whether it is right, so nothing is
gained by listing guesses.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from olscourse.homework.selfchecks import formulas
from olscourse.homework.selfchecks.formulas import Expression
from olscourse.homework.selfchecks.keys import Key
from olscourse.steps import StepError
from olscourse.steps.evaluating.data_set import Budget
from olscourse.steps.judging.counterexamples import ORDERINGS
from olscourse.steps.reading.tree import Node, core, node, unwrap
from olscourse.steps.working.typed.brackets import HABITS, Habits
from olscourse.steps.working.typed.lines import Chain, Side, Working, read

ONE_HABIT = [habits for habits in HABITS if sum(habits) <= 1]
EQUALITIES = {"", "=", ":=", "=:", r"\to", r"\approx"}
SPECIAL_CASE = {"if", "when", "whenever", "at", "with", "for", "setting", "case"}
CLAUSE_ENDS = {".", "which", "but"}  # A condition after one says nothing of what came before.
NEGATIONS = {"not", "never", "isn't", "than"}
ALTERNATIVES = {"or", ",", ";", r"\quad", "maybe", "perhaps", "possibly", "else"}
CONCLUDES = {"so", "thus", "hence", "therefore", "total", "result", "simplifies", "reduces"}
CONCLUDES |= {"cancel", "cancels", "cancelling", "canceling", "get", "same", "this"}
PARTS = {"term", "numerator", "denominator"}
REASONS = {"since", "because", "but"}
# After one of these, a line that starts with "=" goes on from the line above.
LEADS_ON = {"this", "that", "which", "it", "so", "and", "then", ",", ":", r"\quad", r"\implies"}
MAX_EXPRESSIONS = 150
MAX_MEANING = 80  # Nodes in what a letter stands for, since each use repeats them.


class Rank(NamedTuple):
    """How much a claim looks like the answer. An earlier field outweighs all later ones."""

    general: bool  # It is not for a special case, as in "when m = 0".
    announced: bool  # It is introduced as the answer.
    on_subject: bool  # It names what the question asks for.
    in_argument: bool  # It is no reason, condition, or true fact about something else.
    substantial: bool  # It is more than a number or one symbol.
    stated: bool  # It is an equation or a line of its own, and not part of a sentence.


@dataclass(frozen=True)
class Claim:
    """Expressions that are said to be equal. Its result is the last in the allowed symbols."""

    expressions: list[Expression]
    result: Expression
    line: int
    rank: Rank
    is_list: bool  # Some are joined by a new line only, with no equals sign.
    words: list[str]  # Those before it, and any that is its left side.

    @property
    def has_a_slip(self) -> bool:
        """Whether a formula on the way differs from the result."""
        is_named = bool(self.expressions[0].forbidden)  # The question says what the name equals.
        steps = (each for each in self.expressions[is_named:] if each.results)
        return any(core(e.tree).kind != "symbol" and not e.equals(self.result) for e in steps)


def readings(tex: str, key: Key) -> Iterator["Derivation"]:
    """The text under each habit of typing, the usual first. Raises StepError if it is too long."""
    text = formulas.with_hats(formulas.tidied(tex), key.symbols)
    return (Derivation(read(text, habits), key) for habits in ONE_HABIT)


class Derivation:
    """`answer` is the last claim of the highest rank that ends in the allowed symbols."""

    def __init__(self, working: Working, key: Key) -> None:
        self.key = key
        self.chain_of = {side: chain for chain in working.chains for side in chain.sides}
        subjects = read(f"{key.subject} =", Habits()).chains
        self.subject = self._expressions(subjects[0].sides) if subjects else []
        self.words_before: dict[Side, list[str]] = {}
        self.special: set[Side] = set()
        self.built_on: set[Node] = set()  # What the student defined, and then used.
        self._require_small(working)
        self._spell_out(working)
        self._require_small(working)
        self.labelled: set[Side] = set()  # With words for a left side: "Var(OLS) = ...".
        is_special = False
        for row in working.shown.values():
            is_special = self._survey(row, is_special)
        self.claims: list[Claim] = []
        self.problem = ""  # Why a line of the argument cannot be read.
        for side, words in self.words_before.items():
            self._add_claims(side, words)
        if self.subject and not any(claim.rank.on_subject for claim in self.claims):
            self.claims = [_renamed(claim, self.subject[0]) for claim in self.claims]
        self.candidates = [claim for claim in self.claims if not claim.result.forbidden]
        self.answer = last_best(self.candidates)
        self.holds_right_formula = any(
            not each.forbidden and self.match(each) == 0
            for each in self._expressions(list(self.words_before))
        )

    def match(self, expression: Expression) -> int | None:
        return self.key.match(expression.results, 0) if expression.results else None

    def has_rivals(self) -> bool:
        """Whether other formulas are offered for the same thing as the answer."""
        if not (answer := self.answer):
            return False
        beside = [claim.result for claim in self.candidates if _compete(claim, answer)]
        on_the_way = [e for e in answer.expressions if not (e.forbidden or e.is_trivial)]
        offered = [c for c in self.candidates if c.expressions[0].tree not in self.built_on]
        general = [claim.result for claim in offered if claim.rank.general]
        lookalikes = [each for each in general if each.symbols == answer.result.symbols]
        # One false line on the way is a slip, and one lookalike is another coefficient's formula.
        tolerated = [(beside, 0), (on_the_way, 0 if answer.is_list else 1), (lookalikes, 1)]
        return any(_count_differing(found, answer.result) > most for found, most in tolerated)

    def reservation(self, answer: Claim) -> str:
        """Why a person should look at a right answer, if there is a reason."""
        if later := self._later_formula(answer):
            return f"is right, but goes on to {later.text!r}"
        if "bias" in answer.words and self.subject and not answer.rank.on_subject:
            return "is right, but is called a bias"
        for chain in filter(_is_definition, self.chain_of.values()):
            ends = self._expressions([chain.sides[0], chain.sides[-1]])
            is_used = len(ends) == 2 and ends[0].tree in answer.result.symbols
            if is_used and formulas.is_misdefined(ends[0], ends[1], self.key.given):
                return f"is right, but gives {ends[0].text!r} another meaning than the book's"
        return ""

    def _later_formula(self, answer: Claim) -> Expression | None:
        """Another formula after the answer, which a reader might take for the last word."""
        for claim in self.claims[self.claims.index(answer) :]:
            first, last = claim.expressions[0], claim.expressions[-1]
            is_unnamed = len(claim.expressions) == 1 or first.text.lower() in claim.words
            concludes = is_unnamed and CONCLUDES & {*claim.words} and not last.forbidden
            is_restated = claim is not answer and first.tree is answer.expressions[0].tree
            is_named = is_restated or "answer" in claim.words[-3:]
            is_offered = claim is answer or claim.rank.on_subject or concludes
            ends_on_it = claim is self.claims[-1] and {"is", "just"} & {*claim.words[-2:]}
            is_result = not last.is_trivial or (ends_on_it and last.symbols)
            is_offered = is_named or (is_offered and bool(is_result))
            counts = claim.rank.general and claim.rank.in_argument
            if is_offered and counts and last.results and not last.equals(answer.result):
                return last
        return None

    def is_for_something_else(self, claim: Claim) -> bool:
        """Whether its left side is a function of what is asked for, as "log A" is of A."""
        inside = list(unwrap(claim.expressions[0].tree).walk())[1:]
        return not claim.rank.on_subject and any(named.tree in inside for named in self.subject)

    def _require_small(self, working: Working) -> None:
        """All the expressions together get as much arithmetic as one check does."""
        sides = _sides(working)
        if len(sides) > MAX_EXPRESSIONS:
            raise StepError(f"it has more than {MAX_EXPRESSIONS} expressions")
        budget = Budget()
        for side in sides:
            budget.spend(sum(each.cost for each in self._expressions([side])))

    def _spell_out(self, working: Working) -> None:
        """Put in what each of the student's own letters stands for, as in "let q = 1 - p"."""
        meanings: dict[Node, Node] = {}
        budget = Budget()

        def spelt(tree: Node) -> Node:
            return tree.rewrite(lambda part: meanings.get(part, part))

        for chain in working.chains:
            name, last = chain.sides[0].tree, chain.sides[-1].tree
            is_equation = all(side.relation in EQUALITIES for side in chain.sides)
            if not (name and last and is_equation) or len([*spelt(last).walk()]) > MAX_MEANING:
                continue
            left, right = map(self._expression, (name, spelt(last)))
            budget.spend(right.cost)
            is_name = core(left.tree).kind in ("symbol", "function", "series") and left.forbidden
            # A number is no meaning: "xbar = 0" is a special case.
            if is_name and right.symbols and not right.forbidden:
                meanings[name] = node("group", spelt(last))
        for side in _sides(working):
            if side.tree and side.tree not in meanings:
                used = meanings.keys() & side.tree.walk()
                self.built_on |= {self._expression(name).tree for name in used}
                side.tree = spelt(side.tree)

    def _survey(self, row: list[str | Side], is_special: bool) -> bool:
        """Note the words before each expression, and the clauses about a special case.

        Returns whether the row only names such a case, as "For n = 4:" does, for the next row.
        """
        sides = [part for part in row if isinstance(part, Side)]
        self.special.update(sides if is_special else [])
        first = next((side for side in sides if side in self.chain_of), None)
        before = row[row.index(first) - 1] if first and row.index(first) else ","
        lead = before.lower() if isinstance(before, str) else ""
        if first and first.relation == "=" and not (first.implied or lead in LEADS_ON):
            self.labelled.add(first)
        ends = [at + 1 for at, part in enumerate(row) if part in CLAUSE_ENDS]
        for start, end in zip([0, *ends], [*ends, len(row)], strict=True):
            opening = ["but"] * (row[start - 1 : start] == ["but"])
            words = list(opening)
            for part in row[start:end]:
                if isinstance(part, str):
                    words.append(part.lower())
                    continue
                chain = self.chain_of.get(part)
                said = [*opening, *words]
                if chain and part is chain.sides[0] and self._is_special_case(chain, said):
                    self.special.update(each for each in row[start:end] if isinstance(each, Side))
                self.words_before[part], words = words, []
        return len(sides) == 2 and sides[0] in self.special and lead in SPECIAL_CASE

    def _is_special_case(self, chain: Chain, words: list[str]) -> bool:
        """Whether it gives one of the allowed symbols a value, as "when m = 0" does."""
        if any(piece.text == r"\infty" for side in chain.sides[1:2] for piece in side.typed[-1:]):
            return True
        sides = self._expressions(chain.sides[:2])
        if len(sides) < 2 or chain.sides[1].relation not in ("=", r"\to"):
            return False
        name, value = sides
        is_said = bool(SPECIAL_CASE & {*words[-2:]}) or not (value.symbols or REASONS & {*words})
        return is_said and name.is_trivial and not (name.forbidden or value.forbidden)

    def _is_number(self, side: Side) -> bool:
        return any(not each.symbols for each in self._expressions([side]))

    def _is_result(self, side: Side) -> bool:
        return any(not (each.forbidden or each.is_trivial) for each in self._expressions([side]))

    def _expressions(self, sides: list[Side]) -> list[Expression]:
        return [self._expression(side.tree) for side in sides if side.tree]

    def _expression(self, tree: Node) -> Expression:
        return formulas.expression(tree, self.key.given, self.key.symbols)

    def _add_claims(self, side: Side, words: list[str]) -> None:
        chain = self.chain_of.get(side)
        if side.problem and side.typed and (not chain.aside if chain else len(side.typed) > 3):
            self.problem = f"Line {side.line} cannot be read: {formulas.plain(side.problem)}."
        if NEGATIONS.intersection(words[-3:]) or (chain and side is not chain.sides[0]):
            return
        is_alternative = words and set(words) <= ALTERNATIVES and self.claims and not chain
        is_alternative = is_alternative and (words != [","] or self.claims[-1].line == side.line)
        for run in filter(self._expressions, self._runs(chain) if chain else [[side]]):
            claim = self._claim(run, chain)
            if is_alternative and claim.rank.substantial:
                claim = replace(claim, rank=self.claims[-1].rank)
            self.claims.append(claim)

    def _runs(self, chain: Chain) -> Iterator[list[Side]]:
        """The sides up to an inequality or approximation. A special case is a run of its own."""
        sides = chain.sides
        if len(sides) > 2 and self._is_number(sides[0]) and sides[1].relation in ORDERINGS:
            sides = sides[1:]
        run = sides[:1]
        for side in sides[1:]:
            if side.relation == r"\approx" and self._is_result(run[-1]):
                break
            if side.relation not in EQUALITIES:
                bound = self._expressions([side])
                is_plain = any(each.is_trivial and not each.forbidden for each in bound)
                if len(run) > 1 or (side.relation in ORDERINGS and is_plain):
                    yield run
                return
            ends = self._is_number(side) and (side in self.special or side.relation != "=")
            ends |= side in self.labelled or (side.implied and self._is_fact(run))
            if ends or (side in self.special and run[-1] not in self.special):
                yield run
                run = []
            run.append(side)
        yield run

    def _is_fact(self, run: list[Side]) -> bool:
        """Whether it is a true equation about something else than the answer."""
        sides = self._expressions(run)
        is_true = len(sides) > 1 and bool(sides[0].forbidden) and sides[0].equals(sides[-1])
        return is_true and self.match(sides[0]) != 0

    def _claim(self, run: list[Side], chain: Chain | None) -> Claim:
        expressions = self._expressions(run)
        allowed = [each for each in expressions if not each.forbidden]
        first, result = expressions[0], (allowed or expressions)[-1]
        # Without a subject to go by, the quantity asked for is known by its value.
        on_subject = any(each.tree is named.tree for each in expressions for named in self.subject)
        on_subject = on_subject or any(e.forbidden and self.match(e) == 0 for e in expressions)
        is_fact = bool(first.forbidden and allowed) and first.equals(result)
        is_aside = chain is not None and (chain.aside or _is_definition(chain))
        words = self.words_before[run[0]] + re.findall(r"^[a-z]{4,}$", first.text.lower())
        is_aside |= words[-1:] in (["is"], [":"]) and not PARTS.isdisjoint(words[-2:])
        rank = Rank(
            general=run[-1] not in self.special,
            announced="answer" in words[-3:] and bool(result.symbols),
            on_subject=on_subject and len(expressions) > 1,
            in_argument=on_subject or not (is_aside or is_fact),
            substantial=not result.is_trivial,
            stated=chain is not None and (len(run) > 1 or len(chain.sides) == 1),
        )
        is_list = any(side.implied for side in run[1:])
        return Claim(expressions, result, run[-1].line, rank, is_list, words)


def _sides(working: Working) -> list[Side]:
    return [part for row in working.shown.values() for part in row if isinstance(part, Side)]


def _is_definition(chain: Chain) -> bool:
    return chain.cue == "assumed" and chain.word in ("let", "where", "with", "and")


def last_best(claims: list[Claim]) -> Claim | None:
    return max(reversed(claims), key=lambda claim: claim.rank, default=None)


def _renamed(claim: Claim, subject: Expression) -> Claim:
    """Take b_1, with any accent or none, for a subject such as β̃_1."""
    left, wanted = (
        re.sub("[\u0300-\u036f]", "", each.text).replace("β", "b")
        for each in (claim.expressions[0], subject)
    )
    is_named = left == wanted and claim.rank.in_argument and len(claim.expressions) > 1
    return replace(claim, rank=claim.rank._replace(on_subject=is_named))


def _compete(one: Claim, other: Claim) -> bool:
    if one.rank != other.rank:
        return False
    unnamed = any(len(claim.expressions) == 1 for claim in (one, other))
    return one.rank.on_subject or unnamed or one.expressions[0].tree is other.expressions[0].tree


def _count_differing(expressions: list[Expression], answer: Expression) -> int:
    kept = [answer]
    for each in expressions:
        if each.results and not any(each.equals(known) for known in kept):
            kept.append(each)
    return len(kept) - 1
