"""Find an author's slips before a class meets them."""

import logging
import re

import nbformat
from nbformat import NotebookNode

from olscourse.homework.marking import submission
from olscourse.homework.marking.blanks import blanked
from olscourse.homework.marking.cell_roles import PART_NUMBER, POINTS, role
from olscourse.homework.marking.marks import check_master, mark
from olscourse.homework.marking.master import Master, report_errors_at
from olscourse.homework.marking.running.sandbox import Sandbox
from olscourse.homework.marking.sent_files import SentFile
from olscourse.homework.selfchecks.errors import HomeworkError
from olscourse.homework.selfchecks.numbers import agree
from olscourse.homework.selfchecks.questions import Question
from olscourse.homework.selfchecks.samples import NO_ID
from olscourse.notebooks.jupyterlab import find_section

SAMPLES_TRIED = 20
SAMPLES_LISTED = 8
SECRET = re.compile(r"^(?:hw\.(?:function|value|formula|choice)\(|\*\*Rubric\b)", re.MULTILINE)
RUBRIC_LINE = re.compile(r"^[-*] (\d+(?:\.\d+)?) (?:point|mark)s?:", re.MULTILINE)
CHOICE = re.compile(r"(?<![\w.])([a-z])[.)](?!\w)")
warn = logging.getLogger(__name__).warning


def audit(master: Master) -> None:
    for question in master.questions.values():
        with report_errors_at(f"{master.path.name}, {question.name}"):
            _audit_mistakes(master, question)
            _audit_section(master, question)
    for name, part in master.written.items():
        points = list(map(float, RUBRIC_LINE.findall(part.model)))
        # The lines may be levels, of which the highest earns all the points.
        if points and part.points not in (round(sum(points), 6), max(points)):
            warn(
                f"{master.path.name}, {master.label(name)}: the rubric adds up to {sum(points):g} "
                f"points, and not {part.points:g}."
            )
    asked = ""  # The text since the last part.
    for at, cell in enumerate(master.notebook.cells, 1):
        with report_errors_at(f"{master.path.name}, cell {at}"):
            _audit_text(master, blanked(cell, master), cell.cell_type == "markdown")
            if role(cell) == "test":
                _audit_choice(master.questions[cell.metadata.nbgrader.grade_id], asked)
        asked += f"{cell.source}\n" if cell.cell_type == "markdown" else ""
        asked = "" if role(cell) in ("test", "written") else asked


def try_out(master: Master, handout: NotebookNode | None) -> None:
    """Refuse a master unless its solutions earn all the marks, and its blank hand-out none."""
    sandbox, outcome = Sandbox(confined=False), f"{master.path.name} was not released"
    check_master(master, sandbox, outcome)
    if handout:
        cells = submission.read(SentFile("", nbformat.writes(handout).encode))
        verdicts = mark(master, cells, NO_ID, sandbox).verdicts
        if given := [master.label(name) for name, verdict in verdicts.items() if verdict.right]:
            raise HomeworkError(
                f"{outcome}: the blank hand-out earns the marks for {', '.join(given)}. Put the "
                "whole solution between ### BEGIN SOLUTION and ### END SOLUTION."
            )


def _audit_text(master: Master, handed_out: str, is_prose: bool) -> None:
    if secret := SECRET.search(handed_out):
        raise HomeworkError(
            f"{secret[0]!r} is not between BEGIN and END lines, so students would be handed it."
        )
    marked = [master.label(name) for name in [*master.questions, *master.written]]
    for line in filter(POINTS.search, handed_out.splitlines() if is_prose else []):
        # "2" may be the heading of 2a and 2b.
        if (found := PART_NUMBER.match(line)) and not any(n.startswith(found[1]) for n in marked):
            raise HomeworkError(
                f"question {found[1]} has points, but nothing marks it. It needs a hidden test, or "
                "a model answer between <!-- BEGIN SOLUTION --> and <!-- END SOLUTION -->."
            )


def _audit_choice(question: Question, text: str) -> None:
    listed = set(CHOICE.findall(text.lower()))
    if question.kind == "choice" and listed >= {"a", "b"} and question.answer.lower() not in listed:
        raise HomeworkError(
            f"{question.answer!r} is not among the choices listed: {', '.join(sorted(listed))}."
        )


def _audit_section(master: Master, question: Question) -> None:
    """Warn of a link to nowhere, if the chapters are there to tell."""
    page, _, fragment = question.section.partition("#")
    chapter = master.path.resolve().parent.parent / "chapters" / f"{page}.ipynb"
    if not page or not chapter.parent.is_dir():
        return
    if not chapter.exists() or (fragment and not find_section(nbformat.read(chapter, 4), fragment)):
        warn(f"{master.path.name}, {question.name}: the book has no section {question.section!r}.")


def _audit_mistakes(master: Master, question: Question) -> None:
    """Refuse a mistake that cannot be recognised, and warn of one that sometimes passes."""
    tried = question.practice_results[:SAMPLES_TRIED]
    names = ["the answer", *(f"the mistake {message!r}" for message in question.mistakes)]
    for later in range(1, len(names)):
        for earlier in range(later):
            alike = sum(agree(row[later], row[earlier], question.tolerance) for row in tried)
            if alike > len(tried) // 2:
                raise HomeworkError(
                    f"{names[later]} is not recognised: it gives the same as {names[earlier]}."
                )
    for message, samples in question.passing_mistakes().items():
        listed = ", ".join(map(str, samples[:SAMPLES_LISTED]))
        warn(
            f"{master.path.name}, {question.name}: the mistake {message!r} earns the marks on "
            f"{len(samples)} of {len(question.practice_results)} samples ({listed}"
            f"{', ...' if len(samples) > SAMPLES_LISTED else ''}). "
            "Change the inputs, or tighten the tolerance."
        )
