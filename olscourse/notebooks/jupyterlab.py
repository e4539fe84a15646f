"""What a notebook must store to read well in JupyterLab, which has none of the site's styles."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import nbformat
from nbformat import NotebookNode

from olscourse.markup.find_math import pieces
from olscourse.markup.slugs import site_slug
from olscourse.notebooks.numbering import chapter_number
from olscourse.notebooks.prose import cells, read

FOLDED_TAGS = {"hide-input", "remove-input", "remove-cell"}
# JupyterLab gives these classes text that is too faint to read, and drops `color: inherit`.
# So each gives way to a class that it does not know, and a tint that suits a light or a dark page.
BOX = re.compile(r'^<div class="alert alert-(success|info|warning)">', re.MULTILINE)
TINTS = {
    "success": ("result", "0,158,115"),
    "info": ("assumption", "0,114,178"),
    "warning": ("warning", "230,159,0"),
}
SOLUTION = re.compile(r"^<details>(?=<summary>Solution<)", re.MULTILINE)
RULED_OFF = '<details style="border-bottom:2px solid gray;padding-bottom:1em;margin-bottom:1em">'
HEADING = re.compile(r"^#+ (.+?) *$", re.MULTILINE)
SECTION_LINK = re.compile(r"\]\(([\w-]+\.ipynb)?#([^)\s]+)\)")
PLAIN_HEADING = re.compile(r"[\w ,.:;?!'-]+", re.ASCII)
NEXT = "next-chapter"


class Section(NamedTuple):
    heading: str
    fragment: str  # JupyterLab's name for it


def prepare(notebook: NotebookNode, path: Path) -> None:
    """Make a chapter's source read well where it lies, among the other chapters."""

    def to_section(link: re.Match[str]) -> str:
        target = path.with_name(link[1] or path.name)
        section = find_section(read(target), link[2]) if target.is_file() else None
        return f"]({target.name}#{section.fragment})" if section else link[0]

    style(notebook)
    for _, cell in cells(notebook, "markdown"):
        cell.source = SECTION_LINK.sub(to_section, cell.source)
    if title(notebook).startswith(f"{chapter_number(path)}. "):
        later = [other for other in path.parent.glob("*.ipynb") if other.name > path.name]
        following = min(later, default=None)
        end_with(notebook, f"[{title(read(following))}]({following.name})" if following else None)


def style(notebook: NotebookNode) -> None:
    """Fold the code that the site folds, tint the boxes, and rule off each exercise."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = SOLUTION.sub(RULED_OFF, BOX.sub(_tinted, cell.source))
        elif FOLDED_TAGS & set(cell.metadata.get("tags", [])):
            cell.metadata.setdefault("jupyter", {})["source_hidden"] = True


def end_with(notebook: NotebookNode, link: str | None) -> None:
    """Make the last cell a link to the next chapter. The site has its own, and drops this one."""
    notebook.cells = [cell for cell in notebook.cells if cell.get("id") != NEXT]
    if link:
        tags = {"tags": ["remove-cell"]}
        notebook.cells.append(
            nbformat.v4.new_markdown_cell(f"**Next:** {link}", id=NEXT, metadata=tags)
        )


def sections(notebook: NotebookNode) -> Iterator[Section]:
    for _, cell in cells(notebook, "markdown"):
        for heading in headings(cell.source):
            yield Section(heading, lab_fragment(cell, heading))


def find_section(notebook: NotebookNode, fragment: str) -> Section | None:
    """The section that a link names, in the site's way or in JupyterLab's."""
    for section in sections(notebook):
        if fragment == section.fragment or site_slug(fragment) == site_slug(section.heading):
            return section
    return None


def title(notebook: NotebookNode) -> str:
    return next((section.heading for section in sections(notebook)), "")


def headings(markdown: str) -> list[str]:
    kept = [p.text for p in pieces(markdown) if p.kind != "code" or "\n" not in p.text]
    return HEADING.findall("".join(kept))


def lab_fragment(cell: NotebookNode, heading: str) -> str:
    """What a link puts after `#`, for JupyterLab to open a notebook at a heading or a cell."""
    # It finds no heading with a character that a browser escapes, and at first no HTML anchor.
    if PLAIN_HEADING.fullmatch(heading):
        return heading.replace(" ", "-")
    return f"cell-id={cell.get('id')}"


def _tinted(box: re.Match[str]) -> str:
    kind, tint = TINTS[box[1]]
    style = f"background-color:rgba({tint},0.08);border-color:rgb({tint})"
    return f'<div class="alert {kind}" style="{style}">'
