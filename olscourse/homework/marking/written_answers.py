"""Find a student's written answers, even where their editor has dropped the cells' metadata."""

from collections.abc import Iterator
from typing import Any

from olscourse.homework.marking.additions import LINK, first_line, handout_lines, lines
from olscourse.homework.marking.blanks import PROMPT, blanked
from olscourse.homework.marking.master import Master, role
from olscourse.homework.marking.submission import Cell

ELSEWHERE = ""  # In place of a part's name, for writing that is under no written question.

Answers = dict[str, dict[str, Any]]


def find_written_answers(notebooks: list[list[Cell]], master: Master) -> Answers:
    """The text and pictures of each written part, and all else that a student wrote as text."""
    answers = in_answer_cells(notebooks, master)
    answers[ELSEWHERE] = {"text": "", "pictures": []}
    given = handout_lines(master)
    given_pictures = {
        "".join(data)
        for cell in master.notebook.cells
        for bundle in cell.get("attachments", {}).values()
        for data in bundle.values()
    }
    part_asked_by = {first_line(part.question): name for name, part in master.written.items()}
    for cells in notebooks:
        in_answers = {id(cell) for _, cell in _written_cells(cells, master)}
        for cell in cells:
            if not cell.is_prose or id(cell) in in_answers:
                continue
            asked = (n for line, n in part_asked_by.items() if line and line in cell.source)
            answer = answers[next(asked, ELSEWHERE)]
            shown = given.union(lines(answer["text"]))
            added = [_after(given, line) for line in lines(cell.source) if line not in shown]
            if text := "\n".join(line for line in added if line not in shown):
                answer["text"] = f"{answer['text']}{text}\n\n"
            answer["pictures"] += [
                new
                for new in cell.pictures
                if new not in answer["pictures"] and new[1] not in given_pictures
            ]
    for name, picture in other_pictures(notebooks, master):
        answers[name]["pictures"].append(picture)
    for name, cell in code_in_answers(notebooks, master):
        if cell.printed:
            answers[name]["text"] += f"Its code printed:\n\n~~~~\n{cell.printed}\n~~~~\n\n"
    return answers


def code_in_answers(notebooks: list[list[Cell]], master: Master) -> list[tuple[str, Cell]]:
    found = (each for cells in notebooks for each in _written_cells(cells, master))
    return [(name, cell) for name, cell in found if cell.is_code]


def other_pictures(notebooks: list[list[Cell]], master: Master) -> Iterator[tuple[str, Any]]:
    """What an answer's code drew or showed, and rarer kinds of pasted picture, with the part."""
    for cells in notebooks:
        part_of = {id(cell): name for name, cell in _written_cells(cells, master)}
        for cell in cells:
            if id(cell) in part_of or not cell.is_code:
                yield from ((part_of.get(id(cell), ELSEWHERE), new) for new in cell.other_pictures)


def _after(given: set[str], line: str) -> str:
    """What was typed at the end of one of the hand-out's sentences, or else the whole line."""
    starts = (start for start in given if " " in start and line.startswith(start))
    return line.removeprefix(max(starts, key=len, default="")).strip()


def in_answer_cells(notebooks: list[list[Cell]], master: Master) -> Answers:
    """What is below each written question, gathered from all of a student's notebooks."""
    # Instructors' sheets hold a hash of this: if it changes, their typed marks stop counting.
    answers: Answers = {n: {"text": "", "pictures": []} for n in master.written}
    for name, cell in (found for cells in notebooks for found in _written_cells(cells, master)):
        label, answer = master.written[name].label, answers[name]
        text = cell.source.replace(label, "").replace(PROMPT, "").strip()
        if text and cell.is_code and label not in cell.source:
            text = f"~~~~\n{text}\n~~~~"
        if text not in answer["text"]:
            answer["text"] += f"{text}\n\n"
        answer["pictures"] += [new for new in cell.pictures if new not in answer["pictures"]]
    return answers


def _written_cells(cells: list[Cell], master: Master) -> Iterator[tuple[str, Cell]]:
    """Each cell of an answer: from its own cell or its question to the next hand-out cell."""
    handout_cells = [(cell, blanked(cell, master)) for cell in master.notebook.cells]
    part_of_id = {name: name for name in master.written}
    part_of_id |= {
        c.get("id"): c.metadata.nbgrader.grade_id for c, _ in handout_cells if role(c) == "written"
    }
    other_ids = {cell.get("id") for cell, _ in handout_cells}
    # The first line survives the rewriting of links, and most of a student's edits.
    first_lines = {first_line(source) for cell, source in handout_cells if role(cell) != "written"}
    part_asked_by = {first_line(part.question): name for name, part in master.written.items()}
    current = None
    for cell in cells:
        named = [name for name, part in master.written.items() if part.label in cell.source]
        named += [part_of_id[name] for name in cell.ids if name in part_of_id]
        if named:
            current = named[0]
        elif first_line(cell.source) in first_lines or other_ids.intersection(cell.ids):
            current = part_asked_by.get(first_line(cell.source))
            # Typed at the foot of the question's own cell.
            if not current or not _is_longer(cell.source, master.written[current].question):
                continue
            extra = cell.source.split("\n")[master.written[current].question.count("\n") + 1 :]
            cell = Cell(False, "\n".join(extra), (), cell.pictures)
        if current:
            yield current, cell


def _is_longer(source: str, question: str) -> bool:
    return len(LINK.sub(r"\1", source)) > len(LINK.sub(r"\1", question))
