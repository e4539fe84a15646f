"""Mark one notebook: run it in the sandbox, then judge its answers outside."""

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from olscourse.homework.marking import editions, submission
from olscourse.homework.marking.additions import beside_questions
from olscourse.homework.marking.master import Master, report_errors_at
from olscourse.homework.marking.running.sandbox import Sandbox
from olscourse.homework.marking.sent_files import SentFile
from olscourse.homework.marking.student_code import code_to_run
from olscourse.homework.selfchecks.answers import STOPPED
from olscourse.homework.selfchecks.errors import HomeworkError
from olscourse.homework.selfchecks.keys import Key
from olscourse.homework.selfchecks.questions import Question
from olscourse.homework.selfchecks.samples import NO_ID, sample_number_of
from olscourse.homework.selfchecks.verdicts import Verdict, judge

MAX_VERSIONS = 20  # Of one answer, in one notebook.
MAX_CODE_SHOWN = 3000
OTHER_EDITION = "the wording or data of {} is not as in the edition that was used for marking"
MISPLACED = "has no answer under its name, but something was typed beside it"
TICKED = "passed its self-check in the saved notebook, but is not right when run afresh"
# Unlike `pinv`, or a package that also has `add_constant`, these can only have done the fitting.
FITTERS = ("lstsq", "polyfit", "linregress", "linear_regression", "curve_fit", "least_squares")
# Not the ID that a master is loaded with, so that a test which ignores its inputs is found out.
TRIAL_ID = "trial"
# Neither the instructor's code nor the step checker is written for threads.
JUDGING_LOCK = threading.Lock()


@dataclass(frozen=True)
class Marks:
    """The verdict on each automatic part, and reasons for a person to look."""

    verdicts: dict[str, Verdict]
    flags: list[str]
    sample_id: str = NO_ID
    file: str = ""  # Which of the sender's notebooks this is.

    @property
    def answered(self) -> int:
        return sum(verdict.outcome != "blank" for verdict in self.verdicts.values())

    def scores(self, master: Master) -> dict[str, float]:
        return {name: master.points[name] * v.right for name, v in self.verdicts.items()}


def mark(master: Master, cells: list[submission.Cell], sample_id: str, sandbox: Sandbox) -> Marks:
    """Mark the cells on `sample_id`'s data. Raises HomeworkError if they cannot be run."""
    code = code_to_run(cells, master, sample_id)
    if not re.search(rf"\b({'|'.join(master.questions)})\b", "\n".join(code)):
        raise HomeworkError("it names none of this set's parts. Is it another notebook?")
    sample_number = sample_number_of(sample_id)
    with JUDGING_LOCK, report_errors_at(master.path.name):
        keys = [q.key(sample_number) for q in master.questions.values()]
    reply = sandbox.run(
        {
            "given": [f"STUDENT_ID = {sample_id!r}", *master.given],
            "cells": code,
            "parts": {key.name: [key.kind, key.calls, key.forbid] for key in keys},
            "labels": {name: master.label(name) for name in master.questions},
        }
    )
    try:
        with JUDGING_LOCK:
            verdicts = {key.name: _judge_versions(key, reply, sample_number, code) for key in keys}
        lost = [name for name, verdict in verdicts.items() if not verdict.right]
        troubles = _troubles(reply, [master.questions[name] for name in lost])
    except Exception as error:  # The reply may have been forged, so it can fail in any way.
        raise HomeworkError(f"what it sent back cannot be read ({type(error).__name__})") from error

    for name, text in beside_questions(cells, master).items():
        if text and verdicts[name].outcome == "blank":
            verdicts[name] = replace(verdicts[name], typed=text[:MAX_CODE_SHOWN], doubt=MISPLACED)
    changed = [n for n in editions.changed_parts(master, cells) if n in [*lost, *master.written]]
    ticked = {name for cell in cells for name in cell.ticked}
    flags = [OTHER_EDITION.format(", ".join(map(master.label, changed)))] if changed else []
    flags += [f"{master.label(name)} {v.doubt}" for name, v in verdicts.items() if v.doubt]
    flags += [f"{master.label(name)} {TICKED}" for name in lost if name in ticked]
    return Marks(verdicts, flags + troubles, sample_id)


def mark_sender(
    master: Master,
    files: list[SentFile],
    known_id: str,
    sandbox: Sandbox,
    mark_one: Callable[..., Marks] = mark,
) -> tuple[Marks | None, list[str]]:
    """One sender's marks, if any notebook can be run, and all that a person should be told.

    The notebook that answers the most parts counts or, in a tie, the last. Whether the answers are
    right plays no part in the choice, so nothing is gained by sending several candidates.
    """
    marked, flags = [], []
    for file in files:
        try:
            cells = submission.read(file)
            typed_id = submission.student_id(cells)
            sample_id = known_id if typed_id is None else typed_id
            marks = mark_one(master, cells, sample_id, sandbox)
            marked.append((file.base_name, replace(marks, file=file.name)))
        except HomeworkError as error:
            flags.append(f"{file.base_name}: {error}")
    if not marked:
        return None, flags
    name, counted = max(reversed(marked), key=lambda each: each[1].answered)
    if len(marked) > 1:
        scores = (f"{other!r} earns {sum(m.scores(master).values()):g}" for other, m in marked)
        choice = f"{name!r} counts, as the last with the most answers ({', '.join(scores)})"
        counted.flags.insert(0, choice)
    return counted, flags + counted.flags


def _troubles(reply: Any, lost: list[Question]) -> list[str]:
    """What went amiss in the run, if it could have cost these parts their marks."""
    computed = [part.name for part in lost if part.kind in ("function", "value")]
    data = sorted({each for name in computed for each in reply["changed_data"].get(name, [])})
    troubles = [f"a cell changed the data in {', '.join(data)}"] if data else []
    return [str(trouble)[:200] for trouble in troubles + reply["troubles"][:5] if computed]


def _judge_versions(key: Key, reply: Any, sample_number: int, code: list[str]) -> Verdict:
    """The verdict on the first version, with a doubt if a person might overrule it."""
    ranked, at_end = reply["answers"][key.name], reply["at_end"][key.name]
    # What cannot be an answer, such as a number under a function's name, is not a version.
    versions = [answer for answer in ranked if "problem" not in answer] or ranked[:1] or [{}]
    counted, *others = [judge(key, version, sample_number) for version in versions[:MAX_VERSIONS]]
    doubts = [counted.doubt]
    if counted.outcome == "used library":
        otherwise = judge(key, versions[0] | {"library": ""}, sample_number)
        doubts = doubts if otherwise.right and versions[0]["library"] not in FITTERS else []
    if not any(v.right for v in [counted, *others]) and judge(key, at_end, sample_number).right:
        doubts = ["is right only after a later cell has changed something that it uses"]
    if "ModuleNotFoundError" in counted.message:
        doubts = ["needs a package that is not installed here"]
    elif counted.message.startswith(STOPPED):
        doubts = ["has no answer, because its cell stopped"]
    if len(versions) > MAX_VERSIONS or any(other.right != counted.right for other in others):
        outcome = "right" if counted.right else "not right"
        doubts.append(f"has {len(versions)} versions, and the one that counts is {outcome}")
    # Where there is no text or number to show, show the cells that define the answer.
    defining = [cell for cell in code if re.search(rf"(?m)^(def {key.name}\b|{key.name} *=)", cell)]
    shown = "\n\n".join(defining)[:MAX_CODE_SHOWN] if ranked else ""
    return replace(counted, typed=counted.typed or shown, doubt=", and ".join(filter(None, doubts)))


def check_master(master: Master, sandbox: Sandbox, outcome: str = "Nobody was marked") -> None:
    """Refuse a master whose own solutions do not earn full marks on this machine."""
    cells = submission.read(SentFile(master.path.name, master.path.read_bytes))
    try:
        marks = mark(master, cells, TRIAL_ID, sandbox)
    except HomeworkError as error:
        raise HomeworkError(f"{outcome}: the master was tried first, and {error}") from None
    if wrong := [f"{name}: {v.message}" for name, v in marks.verdicts.items() if not v.right]:
        heading = f"{outcome}: the master's own solutions do not earn full marks here."
        hint = (
            "Was a solution changed without its hidden test, or the other way round? Or does a "
            "test's `answer` use the notebook's sample, and not its own arguments?"
        )
        flags = [flag for flag in marks.flags if TICKED not in flag]
        raise HomeworkError("\n  ".join([heading, *wrong, *flags, hint]))
