"""Decide whether an answer is right and, if not, what to say. Self-checks and marks share this."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from string import ascii_lowercase
from typing import Any

from olscourse.homework.selfchecks import derivations, formulas
from olscourse.homework.selfchecks.answers import Answer
from olscourse.homework.selfchecks.keys import MAX_SINGLES, Key
from olscourse.homework.selfchecks.numbers import (
    Numbers,
    all_finite,
    digits_needed,
    flatten,
    rounding_margin,
)
from olscourse.steps import StepError

BLANK = {
    "function": "Write the function `{}`, and run that cell: typing alone changes nothing.",
    "value": "Give your answer the name `{}`, and run that cell.",
    "formula": "Type your derivation in `{}`, and run that cell.",
    "choice": "Put one letter between the quotation marks of `{}`, and run that cell.",
}
WRONG = {
    "function": "It gives wrong numbers on other data. Check any earlier part that it uses, then "
    "try it on three points that you can do by hand.",
    "value": "That is not the value for your sample. Check any earlier part that it uses, and do "
    "not round along the way.",
    "formula": "That is not equal to what the question asks for.",
    "choice": "That is not the right choice.",
}
ORDINALS = ["first", "second", "third", "fourth", "fifth"]
NUMBERS_SHOWN = 20
MAX_PROBLEM = 1000
# A choice and then words that name no other, as in "c) because it has no constant".
WITH_REASON = re.compile(r"(?s)^\s*\(?([a-z]) ?[).:–-] +(?!.*\b(?:[b-h]\b|a\)|a\W*$)).*")
UNREAD = "could not be read"


@dataclass(frozen=True)
class Verdict:
    # "right", "mistake" (a named one), "wrong", "used library", "unusable" or "blank"
    outcome: str
    message: str = ""
    remark: str = ""  # About the working, which carries no marks.
    typed: str = ""  # The answer as the student gave it.
    doubt: str = ""  # Why a person should look.

    @property
    def right(self) -> bool:
        return self.outcome == "right"


def judge(key: Key, answer: Answer, sample_number: int) -> Verdict:
    if not answer:
        return Verdict("blank", BLANK[key.kind].format(key.name))
    if "problem" in answer:
        doubt = "" if key.kind == "function" else UNREAD
        return Verdict("unusable", str(answer["problem"])[:MAX_PROBLEM], doubt=doubt)
    if key.kind == "formula":
        return replace(_judge_formula(key, answer["tex"]), typed=answer["tex"])
    if key.kind == "choice":
        return replace(_judge_choice(key, answer["choice"]), typed=answer["choice"])
    if answer.get("library") in key.forbid:
        return Verdict(
            "used library",
            f"This hands the work to `{answer['library']}`. Write the formula yourself; compare "
            "it with a library outside the function.",
            doubt="uses a library",
        )
    results = [Numbers(**result) for result in answer["results"]]
    if list(map(type, key.shape)) == [int]:  # A row may come in pieces, as (b[0], b[1:]) does.
        results = [flatten(r.values) if list in map(type, r.shape) else r for r in results]
    verdict = _judge_numbers(key, results, sample_number)
    if key.kind == "function":
        return verdict
    return replace(verdict, typed=", ".join(f"{v:.10g}" for v in results[0].values[:NUMBERS_SHOWN]))


def _judge_choice(key: Key, text: str) -> Verdict:
    text = WITH_REASON.sub(r"\1", text.lower())
    words = [word for word in re.findall(r"\w+", text) if word not in ("and", "or")]
    letters = set("".join(words))
    if len(letters) == 1 and letters <= set(ascii_lowercase):
        return _judge_numbers(key, [flatten(ord(letters.pop()))], 0)
    if letters and letters <= set("abcdefgh"):
        return Verdict("wrong", "Choose one letter. Several earn nothing.")
    return Verdict("unusable", 'Give the letter of your choice alone, as in "e".', doubt=UNREAD)


def _judge_formula(key: Key, tex: str) -> Verdict:
    """Typing such as a/b c can be taken in two senses, and gets the benefit of the doubt."""
    try:
        judged = ((_judge_derivation(key, each), each) for each in derivations.readings(tex, key))
        verdict, found = next(judged)
        if not verdict.right:
            verdict, found = next((other for other in judged if other[0].right), (verdict, found))
    except (StepError, RecursionError) as error:
        return Verdict(
            "unusable", f"That cannot be read: {formulas.plain(str(error))}.", doubt=UNREAD
        )
    working = formulas.checked(tex, key.given)
    failure = working.first_false
    if not failure or failure.rung not in ("false", "unsure"):
        return verdict
    # The checker does not know the question's story, so it needs good cause to fault right work.
    if verdict.right and (answer := found.answer) and not answer.has_a_slip:
        is_on_the_way = failure.line < answer.line or verdict.doubt
        if failure.rung != "false" or not is_on_the_way:
            return verdict
    return replace(verdict, remark=working.message)


def _judge_derivation(key: Key, found: derivations.Derivation) -> Verdict:
    doubt = (
        "holds the right formula, but not as its one answer" if found.holds_right_formula else ""
    )
    if found.has_rivals():
        doubt = doubt or "seems to give several answers"
        return Verdict("wrong", "That gives several different answers. Keep one.", doubt=doubt)
    if found.answer and found.match(found.answer.result) == 0:
        if found.is_for_something_else(found.answer):
            message = f"The left side of line {found.answer.line} is not what is asked for."
            return Verdict("wrong", message, doubt=doubt)
        return Verdict("right", doubt=found.reservation(found.answer))
    if found.problem:
        return Verdict("unusable", found.problem, doubt=UNREAD)
    if not (conclusion := derivations.last_best(found.claims)):
        doubt = doubt or "has no formula, and may point to work that is elsewhere"
        return Verdict("wrong", "No formula is given as the answer. End with one.", doubt=doubt)
    result = conclusion.result
    taken = f"Your answer is taken to be `{result.text}`, on line {conclusion.line}."
    if not conclusion.rank.stated:
        doubt = doubt or "has its answer inside a sentence, which may have been misread"
    if result.forbidden:
        allowed_names = key.symbols.split(",")
        if found.match(result) is None or _letters(result.forbidden) <= _letters(allowed_names):
            doubt = doubt or "ends in other symbols, which may only be another notation"
        used, allowed = map(formulas.listed, [sorted(result.forbidden), allowed_names])
        advice = "Is a step left?"
        if r"\hat{\beta}" in key.symbols and {"b", r"\beta"} & _letters(result.forbidden):
            advice += " Type an estimate with its hat, as in `beta0hat`."
        message = f"{taken} It may not use `{used}`, but only `{allowed}`. {advice}"
        return Verdict("wrong", message, doubt=doubt)
    if not result.results:
        message = f"{taken} That has no value: check its shapes and divisions."
        return Verdict("unusable", message, doubt=UNREAD)
    verdict = _judge_numbers(key, result.results, 0)
    if verdict.outcome == "wrong" or doubt:
        return replace(verdict, message=f"{taken} {verdict.message}", doubt=doubt)
    return verdict


def _letters(names: Iterable[str]) -> set[str]:
    return {name.strip().partition("_")[0] for name in names}


def _judge_numbers(key: Key, results: list[Numbers], sample_number: int) -> Verdict:
    values = [value for result in results for value in result.values]
    if not all_finite(results):
        return Verdict("wrong", "The result holds nan or infinity. Is something divided by zero?")
    found = key.match(results, sample_number)
    if found == 0:
        return Verdict("right")
    if found:
        return Verdict("mistake", key.mistakes[found - 1])
    negated = [Numbers(result.shape, [-value for value in result.values]) for result in results]
    if key.match(negated, sample_number) == 0:
        return Verdict("mistake", "Look at the signs: is a difference the wrong way round?")
    if key.kind in ("formula", "choice"):
        return Verdict("wrong", WRONG[key.kind])
    if key.shape == [2]:
        swapped = [Numbers(result.shape, result.values[::-1]) for result in results]
        if key.match(swapped, sample_number) == 0:
            return Verdict("mistake", "Look at the order in which the two numbers are asked for.")
    if results[0].shape != key.shape:
        expected, got = _describe(key.shape), _describe(results[0].shape)
        # A pair, or a tuple of mixed shapes, was returned on purpose.
        is_array = results[0].shape != [2] and list not in map(type, results[0].shape)
        is_unsummed = is_array and len(results[0].shape) > len(key.shape)
        hint = " Is a sum missing, or is there a `*` where `@` belongs?" if is_unsummed else ""
        return Verdict("mistake", f"The result should be {expected}, but it is {got}.{hint}")
    if key.kind == "function" and all(result == results[0] for result in results):
        return Verdict("mistake", "It gives the same result whatever it is given. Use the inputs.")
    if key.kind == "function" and all(value == round(value, 6) != round(value) for value in values):
        return Verdict("mistake", "The result looks rounded. Return every digit.")
    return Verdict("wrong", _partly_right(key, results[0], sample_number) or WRONG[key.kind])


def _partly_right(key: Key, result: Numbers, sample_number: int) -> str:
    """A hint if the numbers are right but rounded, or if some of a few are right."""
    if len(result.values) > MAX_SINGLES:
        return ""
    right = [
        key.is_near(at, value, sample_number, rounding_margin(value) if key.kind == "value" else 0)
        for at, value in enumerate(result.values)
    ]
    if all(right) and key.kind == "value":
        return (
            "Nearly right, but rounded too far. Give at least "
            f"{digits_needed(key.tolerance)} significant digits, or do not round at all."
        )
    if all(right) or not any(right) or len(right) > len(ORDINALS):
        return ""
    good = [word for word, is_good in zip(ORDINALS, right, strict=False) if is_good]
    bad = [word for word in ORDINALS[: len(right)] if word not in good]
    return (
        f"The {' and '.join(good)} {'numbers look' if good[1:] else 'number looks'} right. "
        f"Look again at the {' and '.join(bad)}."
    )


def _describe(shape: list[Any]) -> str:
    if not shape:
        return "one number"
    if isinstance(shape[0], list):
        return "a tuple of (" + "; ".join(map(_describe, shape)) + ")"
    return f"{shape[0]} numbers" if len(shape) == 1 else f"an array of shape {tuple(shape)}"
