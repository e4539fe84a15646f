"""Check a derivation: find the reading under which most of it holds, and report on that one."""

from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from ..errors import StepError, TooBig
from ..evaluating.data_set import Budget
from ..evaluating.scope import Scope
from ..judging.answers import allowed_names, declared, names_in
from ..judging.counterexamples import Search
from ..judging.declarations import standard
from ..judging.judge import explain
from ..reading.escapes import restore_backslashes
from ..reading.tokens import join
from ..reading.tree import Name, Node
from . import goals, slips
from .argument import mentions
from .doubts import Doubts, shown_name
from .hidden_slips import is_zero_to_zero
from .ladder import FAILURES, Ladder, Verdict
from .letters.choices import Options, options, roles_on_offer
from .letters.coefficients import FIT, TRUE
from .letters.meanings import DECLARED, DEFINED, THE_BOOKS, meanings
from .letters.question import respell
from .letters.readings import Reading
from .letters.survey import Link, Survey, has
from .result import RUNGS, LetterReading, Line, Result, Statement, as_text
from .typed.brackets import HABITS, Habits
from .typed.lines import Chain, Side, Working, read
from .typed.typeset import plain, row, show, sign

MOST_READINGS = 20
_HOW_TO_TYPE = "Type it as in sum((x_i - xbar)^2), b1 = Sxy/Sxx or (X'X)^-1 X'y, or in TeX"


class _Attempt(NamedTuple):
    """One reading, taken as far as it goes."""

    working: Working
    choices: Options
    ladder: Ladder
    verdicts: list[Verdict]

    @property
    def failure(self) -> Verdict | None:
        return next((each for each in self.verdicts[-1:] if each.rung in FAILURES), None)

    @property
    def merit(self) -> tuple[int, int, int]:
        """How far it gets, and then whether the line that stops it makes sense."""
        if not (failure := self.failure):
            return 1_000_000, 0, 0
        on_line = sum(each.link.side.line == failure.link.side.line for each in self.verdicts)
        reached = max(each.link.side.line for each in self.verdicts)
        return reached, on_line, -2 * (failure.rung == "unreadable") - failure.misshapen


def _surveys(
    text: str, start: str, ends: list[Node], given: Scope
) -> Iterator[tuple[Working, Survey]]:
    """Each way to take the typing, with letters known by place, if that differs, and by name."""
    seen = []
    has_question = bool(start or ends) or given is not standard()
    for habits, strictly in product(HABITS, (False, True) if has_question else (True,)):
        working = read(text, habits, start)
        known = respell(working, ends, given, strictly)
        trees = [[side.tree for side in chain.sides] for chain in working.chains]
        if trees not in seen:
            seen.append(trees)
            both = placed, named = [Survey(working, ends, known, place) for place in (True, False)]
            likeliest = ({meanings(e, each, given)[0] for each in both} for e in placed.renamed)
            differ = not ends and any(len(each) > 1 for each in likeliest)
            yield from ((working, each) for each in (both if differ else [named]))


def _best(
    text: str, start: str, goal: Chain | None, given: Scope, letters: Mapping[str, str]
) -> _Attempt:
    """Start from the likeliest reading, and change one thing at a time in the best so far."""
    search, budget = Search(), Budget()
    attempts: list[_Attempt] = []
    ends = [side.tree for side in goal.sides if side.tree] if goal else []

    def readings() -> Iterator[tuple[Working, Options, Reading]]:
        for working, survey in _surveys(text, start, ends, given):
            named = {
                each: letters[shown_name(each)]
                for each in survey.letters
                if shown_name(each) in letters
            }
            choices = options(survey, given, named)
            yield working, choices, Reading(survey, given, {k: v[0] for k, v in choices.items()})
        first = attempts[0]
        if not letters:
            yield first.working, first.choices, first.ladder.reading.as_in_the_book()
        opened = [len(attempts) - 1] * (not letters)
        while waiting := [at for at in range(len(attempts)) if at not in opened]:
            opened.append(max(waiting, key=lambda at: attempts[at].merit))
            working, choices, ladder, verdicts = attempts[opened[-1]]
            near = dict.fromkeys(each for v in reversed(verdicts) for each in v.link.letters)
            for chosen in ladder.reading.neighbours(choices, list(near)):
                tried = (each.ladder.reading for each in attempts if each.working is working)
                if all(chosen != each.chosen for each in tried):
                    yield working, choices, Reading(ladder.reading.survey, given, chosen)

    for working, choices, reading in readings():
        for quick in (True, False) if attempts else (False,):
            ladder = Ladder(reading, search, budget, quick)
            attempt = _Attempt(working, choices, ladder, ladder.climb())
            if any(attempt.merit <= each.merit for each in attempts):
                break
        attempts.append(attempt)
        if not attempt.failure or len(attempts) == MOST_READINGS or budget.left < 0:
            break
    first = attempts[0]
    # Once a line has held with the estimate set against β, the error is not the residual.
    held = (v.claim for v in first.verdicts[:-1] if v.claim)
    if any(all(mentions(name, c.left, c.right) for name in (FIT, TRUE, Name("u"))) for c in held):
        kept = first.ladder.reading.chosen["plain"]
        attempts = [each for each in attempts if each.ladder.reading.chosen["plain"] == kept]
    best = max(attempts, key=lambda each: each.merit)
    # A near miss is a slip, though another reading takes it as given, or makes it 0 = 0.
    if (failure := first.failure) and failure.rung == "false":
        first.ladder.budget = best.ladder.budget = Budget()
        # Of letters that mean nothing, almost any step could be taken as given.
        is_step = len(first.verdicts) > 1 and not has("derivative", failure.link.left)
        unplaced = first.ladder.reading.survey.renamed and not best.ladder.reading.survey.renamed
        excuses = ("definition", "start") if is_step and unplaced else ("definition",)
        for each in best.verdicts[len(first.verdicts) - 1 :][:1]:
            run_on = each.rung == "untested" and failure.link.side.implied
            empty = each.rung in excuses or run_on or is_zero_to_zero(best.ladder, each.claim)
            if empty and each.rung not in FAILURES and slips.is_near_miss(first.ladder, failure):
                return first
    return best


def _typed(side: Side) -> str:
    return show(side.tree).text if side.tree else plain(join([p.text for p in side.typed]))


def _statement(
    attempt: _Attempt, link: Link, verdict: Verdict | None, permitted: set[str] | None
) -> Statement:
    used = names_in(attempt.ladder.reading.in_book_notation(link.right))
    return Statement(
        line=(verdict.link if verdict else link).side.line,
        rung=verdict.rung if verdict else "unchecked",
        left=_typed(link.chain.sides[0]),
        relation=plain(link.side.relation),
        right=_typed(link.side),
        detail=verdict.detail if verdict else "",
        forbidden=() if permitted is None else tuple(sorted(used - permitted)),
        aside=link.chain.aside,
    )


def _line(number: int, parts: list[str | Side], statements: list[Statement]) -> Line:
    texts, marked = [], []
    for part in parts:
        if isinstance(part, Side) and part.tree:
            shown = row(*([sign(part.relation)] if part.relation else []), show(part.tree))
            texts.append(shown.text.strip())
            marked.append(shown.html)
        else:
            text = (
                plain(part) if isinstance(part, str) else f"{plain(part.relation)} {_typed(part)}"
            )
            texts.append(text.strip())
            marked.append(as_text(text))
    own = [each for each in statements if each.line == number]
    rungs = [each.rung for each in own if each.failed or not each.aside] or [
        each.rung for each in own
    ]
    failures = [rung for rung in rungs if rung in FAILURES]
    lowest = max(failures or rungs, key=list(RUNGS).index, default=None)
    text = " ".join(filter(None, texts))
    for stop in ",.:;)":
        text = text.replace(f" {stop}", stop)
    return Line(number, text, " ".join(marked), lowest)


def _letters(attempt: _Attempt) -> Iterator[LetterReading]:
    reading = attempt.ladder.reading
    offered = roles_on_offer(reading.survey)
    for each in reading.survey.letters:
        meaning = reading.chosen[each]
        if meaning.role not in ("constant", THE_BOOKS, DECLARED.role, DEFINED.role):
            roles = dict.fromkeys([*(m.role for m in attempt.choices[each]), *offered])
            yield LetterReading(shown_name(each), show(each.tree).html, meaning.role, tuple(roles))


def _result(
    attempt: _Attempt, goal: Chain | None, permitted: set[str] | None, told: Container[str]
) -> Result:
    working, _, ladder, verdicts = attempt
    ladder.budget = Budget()
    hint, failure = "", attempt.failure
    for at, each in enumerate(verdicts):
        if each.link.side.line and (doubt := slips.overlooked(ladder, each)):
            verdicts = [*verdicts[:at], failure := Verdict(each.link, "unsure", doubt)]
            break
    if failure:
        if not failure.link.side.line:
            raise StepError(f"the starting point cannot be used: {failure.detail}")
        if failure.rung == "false":
            hint, failure = slips.explained(ladder, failure, Doubts(ladder, verdicts, told))
            verdicts = [*verdicts[:-1], failure]
        elif failure.rung == "unreadable":
            advice = f". {_HOW_TO_TYPE}" * bool(failure.link.side.problem)
            verdicts = [*verdicts[:-1], failure._replace(detail=plain(failure.detail) + advice)]
    links = ladder.reading.survey.links
    judged = dict(zip(links, verdicts, strict=False))
    in_order = sorted(links, key=lambda link: (link.side.line, working.chains.index(link.chain)))
    statements = [_statement(attempt, k, judged.get(k), permitted) for k in in_order if k.side.line]
    lines = [_line(number, parts, statements) for number, parts in working.shown.items() if number]
    main = [link for link in in_order if not link.chain.aside]
    chosen = ladder.reading.chosen
    assumptions = [m.role for key, m in chosen.items() if isinstance(key, str) and m.role]
    return Result(
        tuple(statements),
        tuple(lines),
        tuple(_letters(attempt)),
        tuple(assumptions[not ladder.reading.survey.moments :]),
        hint,
        None if not goal else "not reached" if failure else goals.progress(ladder, verdicts, goal),
        main[-1].side.tex if main else "",
    )


def _goal(text: str) -> Chain | None:
    if not text:
        return None
    chains = [chain for chain in read(text, Habits()).chains if not chain.aside]
    if len(chains) != 1 or any(side.problem for side in chains[0].sides):
        raise StepError(f"the goal must be one statement that can be read, not {text}")
    return chains[0]


def _corrections(letters: Mapping[str, str]) -> dict[str, str]:
    """The same, under the names that `Result.letters` shows."""
    named = dict(letters)
    for typed, role in letters.items():
        with suppress(StepError, IndexError):
            named[shown_name(Survey(read(typed, Habits())).letters[0])] = role
    return named


def check(
    tex: str,
    given: str = "",
    allowed: str | None = None,
    *,
    start: str = "",
    goal: str = "",
    letters: Mapping[str, str] | None = None,
) -> Result:
    r"""Test each line of a derivation, typed in TeX or plainly. It is never run as Python.

    `given` holds declarations. The last expression may use only the symbols in `allowed`.
    The lines carry on from those of `start`, and the result says whether they reach `goal`.
    `letters` corrects the reading, as in {"m": "slope"}. A mistake in any of these five raises
    `StepError`.

    >>> check("sum(x_i - xbar) = sum(x_i) - n xbar = 0")
    Every step holds on random data. That is a test, not a proof.
    >>> check("(a + b)^2 = (a + b)(a + b) \n = a^2 + b^2").first_false.line
    2
    """
    if not isinstance(tex, str):
        raise StepError(f'give the derivation as text, in r"...", not as {type(tex).__name__}')
    scope, target = declared(given), _goal(goal)
    permitted = None if allowed is None else allowed_names(allowed)
    try:
        if restore_backslashes(tex) != tex:
            raise StepError(
                'Python has changed its backslashes: put r before the quotes, as in r"..."'
            )
        if not any(
            side.line for chain in read(tex, Habits(), start).chains for side in chain.sides
        ):
            raise StepError(f"there is no derivation. {_HOW_TO_TYPE}")
    except (StepError, RecursionError) as error:
        return _refusal(error, target)
    try:
        told = _corrections(letters or {})
        return _result(_best(tex, start, target, scope, told), target, permitted, told)
    except (TooBig, RecursionError) as error:
        return _refusal(error, target)


def _refusal(error: BaseException, goal: Chain | None) -> Result:
    statement = Statement(1, "unreadable", detail=explain(error))
    return Result((statement,), goal="not reached" if goal else None)
