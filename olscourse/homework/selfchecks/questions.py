"""A question as the master's hidden test states it, and the key that follows from it."""

import copy
import functools
import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from olscourse.homework.selfchecks import formulas
from olscourse.homework.selfchecks.answers import decode_call, encode_argument
from olscourse.homework.selfchecks.errors import HomeworkError
from olscourse.homework.selfchecks.keys import Key, Part, TrueKey, fingerprints, singles
from olscourse.homework.selfchecks.numbers import Numbers, agree, all_finite, flatten
from olscourse.homework.selfchecks.samples import SAMPLE_COUNT, Draw, sample
from olscourse.homework.selfchecks.sections import SECTION

PRACTICE_CALLS = 5
MARKING_CALLS = 10  # The practice calls, and others that no hand-out holds.
# What an author gives as the answer, or a mistake, for each kind of question.
FORMS: dict[str, tuple[str, Any]] = {
    "function": ("a function of the inputs, such as `lambda x, y: x @ y`", callable),
    "value": ("a function of the sample, such as `lambda x, y: y.mean()`", callable),
    "formula": ('TeX, such as r"S_{xy} / n"', lambda given: isinstance(given, str)),
    "choice": ('one letter, such as "b"', lambda given: re.fullmatch("[A-Za-z]", str(given))),
}

Results = list[list[Numbers]]  # The answer's and then each mistake's, on each call.


@dataclass(frozen=True, kw_only=True)
class Question(Part):
    # The answer and each mistake: a function of the inputs or, for a formula or a choice, text.
    answer: Any
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    inputs: Draw | None = None
    number: str = ""  # As the question's text has it, such as "2b". Empty if it has none.

    def __post_init__(self) -> None:
        if self.section and not SECTION.match(self.section):
            raise HomeworkError('section must look like "13-inference#The F test".')
        if isinstance(self.forbid, str):
            raise HomeworkError(f'forbid takes a list of names, such as ["{self.forbid}"].')
        if not 0 < self.tolerance < 1:
            raise HomeworkError("tolerance is a relative error, between 0 and 1.")
        if (self.kind == "function" or self.inputs is not None) and not callable(self.inputs):
            raise HomeworkError("inputs must be a function of a random generator: `draw(rng)`.")
        wanted, fits = FORMS[self.kind]
        if not fits(self.answer):
            raise HomeworkError(f"answer must be {wanted}.")
        if not isinstance(self.mistakes, Mapping) or not all(map(fits, self.mistakes.values())):
            raise HomeworkError(f"mistakes must be a dictionary from each message to {wanted}.")

    def key(self, sample_number: int) -> TrueKey:
        """The key that marks a student who has this sample. It is the same on every run."""
        calls = self._calls(MARKING_CALLS)
        results = self._results(calls, sample_number)
        return TrueKey(**self._key_fields(calls, results), results=results)

    def practice_key(self) -> Key:
        """The key that a hand-out carries."""
        table = self.practice_results
        return Key(
            **self._key_fields(self._calls(PRACTICE_CALLS), table[0]),
            fingerprints=[fingerprints(self.name, row, self.tolerance) for row in table],
            singles=[singles(self.name, row[0][0], self.tolerance) for row in table],
        )

    def passing_mistakes(self) -> dict[str, list[int]]:
        """Each mistake that is taken for the right answer, and the samples on which it is."""
        passing: dict[str, list[int]] = {}
        for sample_number, (right, *mistaken) in enumerate(self.practice_results):
            for message, results in zip(self.mistakes, mistaken, strict=True):
                if agree(results, right, self.tolerance):
                    passing.setdefault(message, []).append(sample_number)
        return passing

    def data(self, sample_number: int) -> Sequence[Any]:
        """The arguments that a value's answer takes for one student."""
        drawn = _drawn(self.inputs, sample_number) if self.inputs else ()
        # Copies, since an author's function may change its arguments. `deepcopy` alone is slow.
        return [a.copy() if isinstance(a, np.ndarray) else copy.deepcopy(a) for a in drawn]

    @functools.cached_property
    def practice_results(self) -> list[Results]:
        """The results on every sample. Only a value from the student's data has more than one."""
        calls = self._calls(PRACTICE_CALLS)
        count = SAMPLE_COUNT if self.kind == "value" and self.inputs else 1
        return [self._results(calls, sample_number) for sample_number in range(count)]

    def _calls(self, count: int) -> list[list[Any]]:
        if self.kind != "function" or not self.inputs:
            return []
        rng = np.random.default_rng(zlib.crc32(self.name.encode()))
        return [list(map(encode_argument, _as_arguments(self.inputs(rng)))) for _ in range(count)]

    def _results(self, calls: list[list[Any]], sample_number: int) -> Results:
        attempts = [self.answer, *self.mistakes.values()]
        if self.kind == "formula":
            results = [formulas.evaluate(tex, self.given) for tex in attempts]
        elif self.kind == "choice":
            results = [[flatten(ord(letter.lower()))] for letter in attempts]
        elif self.kind == "function":
            results = [[flatten(f(*decode_call(call))) for call in calls] for f in attempts]
        else:
            results = [[flatten(f(*self.data(sample_number)))] for f in attempts]
        if not all_finite(results[0]):
            raise HomeworkError("the answer is nan or infinite on some inputs.")
        return results

    def _key_fields(self, calls: list[list[Any]], results: Results) -> dict[str, Any]:
        public = {each.name: getattr(self, each.name) for each in fields(Part)}
        return dict(public, mistakes=list(self.mistakes), shape=results[0][0].shape, calls=calls)


@functools.lru_cache(SAMPLE_COUNT)  # Neighbouring questions mostly share their data.
def _drawn(draw: Draw, sample_number: int) -> Sequence[Any]:
    return _as_arguments(sample(draw, sample_number))


def _as_arguments(drawn: Any) -> Sequence[Any]:
    return drawn if isinstance(drawn, tuple) else (drawn,)
