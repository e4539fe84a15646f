"""The `hw` object of a problem set: the student's data, the questions and the self-checks."""

import sys
from typing import Any

from olscourse.homework.selfchecks import formulas, python_slips, samples
from olscourse.homework.selfchecks.answers import SOLVERS, collect
from olscourse.homework.selfchecks.errors import HomeworkError
from olscourse.homework.selfchecks.keys import Key, unpack
from olscourse.homework.selfchecks.questions import Question
from olscourse.homework.selfchecks.samples import NO_ID, Draw, normalise_id
from olscourse.homework.selfchecks.sections import describe_section
from olscourse.homework.selfchecks.verdicts import Verdict, judge


class Homework:
    """States the questions in a master. In a hand-out, checks answers against `key`.

    Every question takes an `answer`, and may take `mistakes` and `section`. These and the other
    options are the fields of `Question`, and docs/questions.md explains them.
    """

    def __init__(self, student_id: object, key: str = "") -> None:
        self.student_id = normalise_id(student_id)
        self._sample_number = samples.sample_number_of(student_id)
        self.questions: dict[str, Question] = {}
        self._keys = unpack(key) if key else {}
        python_slips.advise_after_each_cell()

    def sample(self, draw: Draw) -> Any:
        """This student's data: what `draw` makes from a generator seeded by their ID."""
        return samples.sample(draw, self._sample_number)

    def function(self, name: str, **options: Any) -> None:
        """Ask for a function that agrees with `answer` on whatever `inputs` draws."""
        defaults: dict[str, Any] = {"tolerance": 1e-6, "forbid": SOLVERS}
        self.questions[name] = Question(name, "function", **(defaults | options))

    def value(self, name: str, *, tolerance: float = 5e-4, **options: Any) -> None:
        """Ask for the number, or few numbers, that `answer` gives on the student's sample."""
        self.questions[name] = Question(name, "value", tolerance=tolerance, **options)

    def formula(self, name: str, *, answer: str, symbols: str, **options: Any) -> None:
        """Ask for a derivation whose result equals `answer` and uses only `symbols`."""
        options["given"] = formulas.declarations(options.get("given", ""), answer, symbols)
        self.questions[name] = Question(name, "formula", answer=answer, symbols=symbols, **options)

    def choice(self, name: str, **options: Any) -> None:
        """Ask for the letter of one of the choices that the question's text lists."""
        self.questions[name] = Question(name, "choice", **options)

    def check(self, name: str) -> None:
        """Say whether the notebook's variable `name` answers that part."""
        notebook = sys._getframe(1).f_globals
        if name in self.questions:
            key: Key = self.questions[name].key(self._sample_number)
        elif name in self._keys:
            key = self._keys[name]
        elif self._keys:
            raise HomeworkError(f"No part is called {name!r}. Parts: {', '.join(self._keys)}.")
        else:
            print("This copy has no self-checks.")
            return
        if normalise_id(notebook.get("STUDENT_ID", self.student_id)) != self.student_id:
            print("STUDENT_ID has changed, and with it your data. Run every cell again.")
            return
        if name in python_slips.stopped and name not in self.questions:
            print(f"✗ {name}: its cell stopped with an error. Mend that, and run the cell again.")
            return

        answer = collect(notebook.get(name), key.kind, key.calls, key.forbid)
        verdict = judge(key, answer, self._sample_number)
        report = _report(name, verdict, key.section)
        if name in self.questions:
            # With the hidden test present this is a master, or nbgrader, which marks by errors.
            if not verdict.right:
                raise AssertionError(report)
        else:
            if "tex" in answer:
                formulas.show_lines(answer["tex"], key.given, verdict.right and not verdict.remark)
            if key.kind == "value" and self.student_id in (NO_ID, ""):
                report += "\n  Fill in STUDENT_ID in the first cell, then run every cell again."
        print(report)


def _report(name: str, verdict: Verdict, section: str) -> str:
    heading = {"right": "✓ {}: right.", "blank": "· {}: not answered yet."}
    lines = [heading.get(verdict.outcome, "✗ {}: not yet.").format(name)]
    lines += [*verdict.message.splitlines(), *verdict.remark.splitlines()]
    if section and verdict.outcome not in heading:
        words, link = describe_section(section)
        lines.append(f"See {words}" + (f": {link}" if link else "."))
    return "\n  ".join(lines)
