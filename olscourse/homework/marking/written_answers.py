"""Find a student's written answers, even where their editor has dropped the cells' metadata."""

from collections.abc import Iterator
from typing import Any

from olscourse.homework.marking.additions import LINK, first_line, handout_lines, lines, place
from olscourse.homework.marking.blanks import PROMPT
from olscourse.homework.marking.master import Master
from olscourse.homework.marking.submission import Cell

ELSEWHERE = ""  # In place of a part's name, for writing that is under no written question.

Answers = dict[str, dict[str, Any]]
Writing = list[tuple[str, Cell]]


def writing_in(notebooks: list[list[Cell]], master: Master) -> Writing:
    """Every cell that a student sent, with the written part that it answers, or ELSEWHERE."""
    return [each for cells in notebooks for each in _writing_in(cells, master)]


def _writing_in(cells: list[Cell], master: Master) -> Iterator[tuple[str, Cell]]:
    for cell, _, name, is_given in place(cells, master):
        yield ELSEWHERE if is_given else name, cell
        if not (name and is_given):
            continue
        question = master.written[name].question
        if len(LINK.sub(r"\1", cell.source)) > len(LINK.sub(r"\1", question)):
            at_its_foot = cell.source.split("\n")[question.count("\n") + 1 :]
            yield name, Cell(False, "\n".join(at_its_foot), (), cell.pictures)


def find_written_answers(notebooks: list[list[Cell]], master: Master) -> Answers:
    """The text and pictures of each written part, and all else that a student wrote as text."""
    writing = writing_in(notebooks, master)
    answers = in_answer_cells(writing, master)
    answers[ELSEWHERE] = {"text": "", "pictures": []}
    given = handout_lines(master)
    given_pictures = {
        "".join(data)
        for cell in master.notebook.cells
        for bundle in cell.get("attachments", {}).values()
        for data in bundle.values()
    }
    part_asked_by = {first_line(part.question): name for name, part in master.written.items()}
    for cell in (cell for name, cell in writing if name == ELSEWHERE and cell.is_prose):
        asked = (n for line, n in part_asked_by.items() if line and line in cell.source)
        answer = answers[next(asked, ELSEWHERE)]
        shown = given.union(lines(answer["text"]))
        added = [_after(given, line) for line in lines(cell.source) if line not in shown]
        if text := "\n".join(line for line in added if line not in shown):
            answer["text"] += f"{text}\n\n"
        answer["pictures"] += [
            new
            for new in cell.pictures
            if new not in answer["pictures"] and new[1] not in given_pictures
        ]
    for name, cell in writing:
        if name or not cell.is_code:
            answers[name]["pictures"] += cell.other_pictures
        if name and cell.is_code and cell.printed:
            answers[name]["text"] += f"Its code printed:\n\n~~~~\n{cell.printed}\n~~~~\n\n"
    return answers


def _after(given: set[str], line: str) -> str:
    """What was typed at the end of one of the hand-out's sentences, or else the whole line."""
    starts = (start for start in given if " " in start and line.startswith(start))
    return line.removeprefix(max(starts, key=len, default="")).strip()


def in_answer_cells(writing: Writing, master: Master) -> Answers:
    """What is below each written question, gathered from all of a student's notebooks."""
    # Instructors' sheets hold a hash of this: if it changes, their typed marks stop counting.
    answers: Answers = {n: {"text": "", "pictures": []} for n in master.written}
    for name, cell in (each for each in writing if each[0] != ELSEWHERE):
        label, answer = master.written[name].label, answers[name]
        text = cell.source.replace(label, "").replace(PROMPT, "").strip()
        if text and cell.is_code and label not in cell.source:
            text = f"~~~~\n{text}\n~~~~"
        if text not in answer["text"]:
            answer["text"] += f"{text}\n\n"
        answer["pictures"] += [new for new in cell.pictures if new not in answer["pictures"]]
    return answers
