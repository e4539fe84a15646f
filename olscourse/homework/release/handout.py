"""Make the students' copy of a master."""

import copy
import re
from dataclasses import replace

from nbformat import NotebookNode, v4

from olscourse.homework.marking import blanks
from olscourse.homework.marking.cell_roles import SET_UP, role
from olscourse.homework.marking.master import Master
from olscourse.homework.release.install import install_code
from olscourse.homework.selfchecks.keys import pack
from olscourse.homework.selfchecks.sections import section_address
from olscourse.notebooks import jupyterlab

CHAPTER_LINK = re.compile(r"\]\(\.\./chapters/([\w-]+)\.ipynb(#[\w-]+)?\)")
LINKED_CHAPTER = re.compile(r"\[([^\[\]]*)" + CHAPTER_LINK.pattern)


def handout(
    master: Master,
    install_from: str | None,
    book_url: str | None,
    *,
    blank: bool = True,
    checks: bool = True,
) -> NotebookNode:
    """The students' notebook. With `blank=False`, the master made ready for nbgrader."""
    set_up = f'{SET_UP[:-1]}, key="{_packed_keys(master, book_url)}")' if checks else SET_UP
    notebook = copy.deepcopy(master.notebook)
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}
    }
    for cell in notebook.cells:
        if blank:
            cell.source = blanks.blanked(cell, master)
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        elif book_url:
            cell.source = CHAPTER_LINK.sub(
                lambda link: f"]({section_address(link[1] + (link[2] or ''), book_url)})",
                cell.source,
            )
        else:  # the chapters are not beside a hand-out
            cell.source = LINKED_CHAPTER.sub(r"\1", cell.source)
        for name in list(cell.get("attachments", {})):
            if f"attachment:{name}" not in cell.source:
                del cell.attachments[name]
        if role(cell) == "given" and SET_UP in cell.source:
            cell.source = f"{install_code(install_from)}\n{cell.source.replace(SET_UP, set_up)}"
            cell.metadata["jupyter"] = {"source_hidden": True}
    jupyterlab.style(notebook)
    _state_rules(notebook, master, checks)
    if blank and not checks:
        notebook.cells = [cell for cell in notebook.cells if role(cell) != "test"]
    return notebook


def _packed_keys(master: Master, book_url: str | None) -> str:
    keys = (question.practice_key() for question in master.questions.values())
    return pack(replace(key, section=section_address(key.section, book_url)) for key in keys)


def _state_rules(notebook: NotebookNode, master: Master, checks: bool) -> None:
    """Add the rules to the opening text, and any call for more digits to its own question."""
    if notebook.cells[0].cell_type != "markdown":
        notebook.cells.insert(0, v4.new_markdown_cell(f"# {master.title}"))
        notebook.nbformat_minor = max(notebook.nbformat_minor, 5)  # The new cell has an id.
    text = notebook.cells[0]
    text.source += (
        f"\n\n{blanks.DIGITS_RULE}\n\n{blanks.VERSION_RULE if checks else blanks.NO_CHECKS}"
    )
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and not role(cell):
            text = cell
        elif role(cell) == "test":
            rule = blanks.more_digits(master.questions[cell.metadata.nbgrader.grade_id])
            text.source += f"\n\n{rule}" if rule else ""
