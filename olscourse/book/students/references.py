"""Make a notebook's references and links work away from the site."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from docutils.nodes import make_id
from nbformat import NotebookNode

from olscourse.book.contents import Contents
from olscourse.book.page.boxes import anchor
from olscourse.markup.find_math import pieces
from olscourse.markup.slugs import site_slug
from olscourse.notebooks import jupyterlab
from olscourse.notebooks.numbering import items_in
from olscourse.notebooks.prose import cells, edited
from olscourse.notebooks.references import citations

LINK = re.compile(
    r"\[(?P<text>(?:[^\[\]]|\[[^\[\]]*\])*)\]"
    r"\((?P<path>[\w./-]+)\.(?:ipynb|md|html)(?:#(?P<fragment>[^)\s]*))?\)"
)
NEVER_LINKED = re.compile(
    r"^#+ .*|\[(?:[^\[\]]|\[[^\[\]]*\])*\]\([^)]*\)|<(a|cite|summary)\b.*?</\1>|</?\w[^>\n]*>"
    r"|https?://\S+|\*\*(?:Result|Exercise|Assumption) [\w.]+",
    re.MULTILINE,
)


class Place(NamedTuple):
    """What follows `#` in a link to a section or a numbered thing."""

    on_site: str
    in_lab: str


@dataclass(frozen=True)
class Book:
    """Pages go by Sphinx's names for them, such as `chapters/02-moments`."""

    site: str | None
    contents: Contents
    pages: set[str]
    notebooks: dict[str, NotebookNode]  # of those pages that are notebooks, in reading order
    handouts: dict[str, NotebookNode]

    @cached_property
    def places(self) -> dict[str, dict[str, Place]]:
        return {page: dict(_places(notebook)) for page, notebook in self.notebooks.items()}


@dataclass(frozen=True)
class Linker:
    """Writes the links of one page.

    Colab and a download have no other notebook beside them, so a link leads to the site. If there
    is no site, it leads to the other notebook, unless this one is `alone`.
    """

    book: Book
    page: str
    alone: bool

    def redirect_links(self, markdown: str) -> str:
        """Point each link to another page where it can be followed, or else leave its text."""
        edits = []
        for link in LINK.finditer(_prose_only(markdown)):
            page = posixpath.normpath(posixpath.join(posixpath.dirname(self.page), link["path"]))
            text = markdown[slice(*link.span("text"))]
            address = self.address(page, link["fragment"] or "")
            edits.append((link.span(), f"[{text}]({address})" if address else text))
        return edited(markdown, edits)

    def link_references(self, markdown: str) -> str:
        """Link "Result 3.1" and the like, and give the numbered things their anchors."""
        edits = [
            ((start, start), f'<a id="{name}" name="{name}"></a>')
            for start, name in _numbered(markdown)
        ]
        prose = NEVER_LINKED.sub(lambda found: "\0" * len(found[0]), _prose_only(markdown))
        for (kind, number), (start, end) in citations(prose):
            page = f"chapters/{self.book.contents.labels.get((kind, number))}"
            name = "" if kind in {"chapter", "appendix"} else anchor(kind, number)
            address = (name and f"#{name}") if page == self.page else self.address(page, name)
            if address:
                edits.append(((start, end), f"[{markdown[start:end]}]({address})"))
        return edited(markdown, edits)

    def address(self, page: str, fragment: str) -> str | None:
        book = self.book
        places = book.places.get(page, {})
        place = places.get(fragment) or places.get(site_slug(fragment))
        on_site, in_lab = place or (make_id(fragment), "")
        if book.site and page in book.pages:
            return f"{book.site}/{page}.html#{on_site}".removesuffix("#")
        if not self.alone and (page in book.notebooks or page in book.handouts):
            return f"{self.path_to(page)}#{in_lab}".removesuffix("#")
        return None

    def path_to(self, page: str) -> str:
        return posixpath.relpath(f"{page}.ipynb", posixpath.dirname(self.page) or ".")


def _places(notebook: NotebookNode) -> Iterator[tuple[str, Place]]:
    """Each name by which a link may know a place in the notebook."""
    # Backwards, so that the first of two sections with one heading is the one that counts.
    for heading, fragment in reversed(list(jupyterlab.sections(notebook))):
        for name in [fragment, site_slug(heading)]:
            yield name, Place(make_id(heading), fragment)
    for _, cell in cells(notebook, "markdown"):
        for start, name in _numbered(cell.source):
            heading = ["", *jupyterlab.headings(cell.source[:start])][-1]
            yield name, Place(name, jupyterlab.lab_fragment(cell, heading))


def _numbered(markdown: str) -> Iterator[tuple[int, str]]:
    """Where each equation, result, assumption and exercise starts, and its anchor's name."""
    return ((item.start, anchor(*item.label)) for item in items_in(markdown))


def _prose_only(markdown: str) -> str:
    """The text with its math, code and comments blanked out, and every offset kept."""
    return "".join(p.text if p.kind == "prose" else "\0" * len(p.text) for p in pieces(markdown))
