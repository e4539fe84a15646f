"""Turn the plain-text references in the prose, such as "Result 3.1", into links."""

import html
import posixpath
from collections.abc import Callable
from typing import Any

from bs4 import BeautifulSoup
from bs4.element import NavigableString
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from olscourse.book.contents import Contents, page_name
from olscourse.book.page.boxes import anchor
from olscourse.book.page.formulas import Markup
from olscourse.markup.slugs import site_slug
from olscourse.notebooks.jupyterlab import find_section
from olscourse.notebooks.prose import read
from olscourse.notebooks.references import ANY_REFERENCE, OUR_NUMBERS, citations

UNLINKED = {"a", "cite", "code", "pre", "h2", "h3", "h4", "summary", "script", "style"}
UNLINKED_CLASSES = {"tex", "label", "olslib-table", "dataframe"}  # in results, (3.1) is a number

Targets = dict[tuple[str, str], str]


def targets(contents: Contents, docname: str) -> Targets:
    """The address, from one page, of everything in the course that can be referred to."""
    folder = posixpath.relpath("chapters", posixpath.dirname(docname) or ".")
    found = {}
    for (kind, number), page in contents.labels.items():
        if page not in contents.dropped:
            fragment = "" if kind in {"chapter", "appendix"} else f"#{anchor(kind, number)}"
            found[kind, number] = posixpath.normpath(f"{folder}/{page}.html") + fragment
    return found


def read_links(app: Sphinx, doctree: nodes.document) -> None:
    """Resolve links such as `02-moments.ipynb#equation-2-10`, whose anchors Sphinx never sees."""
    docname = app.env.docname
    known = targets(app.config.html_context["contents"], docname).values()
    for link in list(doctree.findall(addnodes.pending_xref)):
        if link.get("refdomain") == "doc" and link["reftargetid"]:
            page = posixpath.relpath(link["reftarget"], posixpath.dirname(docname) or ".")
            if (address := f"{page}.html#{link['reftargetid']}") in known:
                text = link.children[0].children or [nodes.Text(link["reftargetid"])]
                link.replace_self(nodes.reference("", "", *text, refuri=address, internal=True))
            else:
                link["reftargetid"] = _site_name(app, link["reftarget"], link["reftargetid"])


def _site_name(app: Sphinx, docname: str, fragment: str) -> str:
    """The site's name for a section, which a chapter's link names in JupyterLab's way."""
    path = app.srcdir / f"{docname}.ipynb"
    if not path.is_file():
        return fragment
    section = find_section(read(path), fragment) if fragment.startswith("cell-id=") else None
    return site_slug(section.heading if section else fragment)


def choose_targets(
    app: Sphinx, docname: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """Only in the book's own pages is "chapter 2" sure to be ours. Others may say that it is."""
    contents = context["contents"]
    is_ours = page_name(docname) in contents.numbered or OUR_NUMBERS in context.get("body", "")
    context["targets"] = targets(contents, docname) if is_ours else {}


def linker(known: Targets, page: str) -> Callable[[str], str]:
    """A function from escaped text to the same text with links, for use on the named page."""

    def link(kind: str, number: str, text: str) -> str:
        address = known.get((kind, number), "").removeprefix(f"{page}.html")
        return f'<a class="cites" href="{address}">{text}</a>' if address else text

    def linked(text: str) -> str:
        written, done = [], 0
        for (kind, number), (start, end) in citations(text):
            written += [text[done:start], link(kind, number, text[start:end])]
            done = end
        return "".join([*written, text[done:]])

    return linked


def link_prose(page: BeautifulSoup, linked: Callable[[str], str]) -> None:
    for text in page.find_all(string=ANY_REFERENCE):
        if type(text) is NavigableString and not any(
            parent.name in UNLINKED or UNLINKED_CLASSES & set(parent.get_attribute_list("class"))
            for parent in text.parents
        ):
            text.replace_with(Markup(linked(html.escape(text, quote=False))))
