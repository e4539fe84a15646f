"""What a master's cell looks like in a hand-out. Marking uses it to tell what a student added."""

import re

from nbformat import NotebookNode

from olscourse.homework.marking import hidden_regions
from olscourse.homework.marking.master import Master, role
from olscourse.homework.selfchecks.numbers import digits_needed
from olscourse.homework.selfchecks.questions import Question

PROMPT = "YOUR ANSWER HERE"
EMPTY = {"formula": 'r"""\n\n"""', "choice": '""  # one letter'}
# What a hand-out adds to the master's text.
DIGITS_RULE = (
    "**Do not round your answers.** Let Python work each number out. One that you type must be "
    "right to at least four significant digits: 0.03142, say, and not 0.0314."
)
VERSION_RULE = (
    "**Run each part's `hw.check` cell as often as you like.** If you answer a part more than "
    "once, the last answer above its check counts or, failing that, the first in the notebook."
)
NO_CHECKS = (
    "**This copy has no self-checks.** Your answers are judged when you hand it in. If you answer "
    "a part more than once, the last answer under its question counts."
)
USUAL_DIGITS = 4
STEP_CHECKER_NOTE = re.compile(r"<!--\s*(?:steps|given):.*?-->\n*", re.DOTALL)


def blanked(cell: NotebookNode, master: Master) -> str:
    """A cell's source with no solution or hidden test, and stubs that run without an error."""
    if role(cell) == "answer":
        return hidden_regions.replace(cell.source, lambda solution: _stub(solution, master))
    text = hidden_regions.replace(
        cell.source, lambda _: f"{PROMPT}\n" if role(cell) == "written" else ""
    )
    return STEP_CHECKER_NOTE.sub("", text).strip()


def more_digits(question: Question) -> str:
    """What a question must add to the rule on digits, if anything."""
    digits = digits_needed(question.tolerance)
    is_strict = question.kind == "value" and digits > USUAL_DIGITS
    return f"`{question.name}` must be right to {digits} significant digits." if is_strict else ""


def empty_answer(question: Question) -> str:
    return f"{question.name} = {EMPTY.get(question.kind, '...')}"


def _stub(solution: str, master: Master) -> str:
    lines = [
        empty_answer(question)
        for name, question in master.questions.items()
        if re.search(rf"^{name} =", solution, re.MULTILINE)
    ]
    return "\n".join(["# YOUR ANSWER HERE", *(lines or ["..."])]) + "\n"
