"""Render students' Markdown and TeX as HTML that holds no markup, link or script of theirs."""

import re
from itertools import groupby
from typing import Any
from xml.etree.ElementTree import ParseError, fromstring

from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from math_core import LatexError
from mdit_py_plugins.dollarmath import dollarmath_plugin

from olscourse.homework.marking.blanks import STEP_CHECKER_NOTE
from olscourse.markup.find_math import Piece, pieces
from olscourse.markup.mathml import convert, split_tag

MAX_TEXT = 20_000  # Anything longer is shown as typed.
MAX_FORMULA = 3000
NOT_MARKDOWN = re.compile(r"(?<!\\)\$|(?<=[\w)\]])\*(?=\*?[\w(])")
DOLLAR = "<span>&#36;</span>"  # A notebook would take two bare prices for a formula.
# Colab pastes a picture into the text itself.
PASTED = re.compile(
    r"""(?:!\[[^\[\]\n]*\]\(|<img\s[^<>]*?src=["'])"""
    r"""(data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+)(?:\)|["'][^<>]*>)"""
)
ATTACHED = re.compile(r"!\[[^\[\]\n]*\]\(attachment:([^()\n]*)\)")
# Notebooks also typeset math that has no dollar signs.
OTHER_MATH = re.compile(
    r"""
      \\\\?\( (?P<inline> .{1,3000}? ) \\\\?\)
    | \\\\?\[ (?P<display> .{1,3000}? ) \\\\?\]
    | (?P<environment> \\begin\{ (?P<name>\w+\*?) \} .{1,3000}? \\end\{ (?P=name) \} )
    """,
    re.DOTALL | re.VERBOSE,
)


def _math(tex: str, options: dict[str, Any]) -> str:
    try:
        if len(tex) <= MAX_FORMULA:
            # Past the cache, which would grow with the class.
            markup = convert.__wrapped__(split_tag(tex)[0], display=options["display_mode"])
            if all(re.match("m|semantics$", element.tag) for element in fromstring(markup).iter()):
                return markup
    except (LatexError, ParseError):
        pass
    return f"<code>{escape(tex)}</code>"


_parser = MarkdownIt("commonmark", {"html": False}).enable("table")
_parser.disable(["link", "image", "autolink", "reference"])
_parser.use(dollarmath_plugin, renderer=_math, allow_labels=False, double_inline=True)


def _with_dollars(text: str) -> str:
    """The text with all its math between dollar signs."""

    def delimited(found: re.Match[str]) -> str:
        tex = " ".join((found["inline"] or found["display"] or found["environment"]).split())
        return f"${tex}$" if found["inline"] else f"\n\n$${tex}$$\n\n"

    done = []
    for is_kept, run in groupby(pieces(text), lambda p: p.kind == "code" or p.text[0] == "$"):
        joined = "".join(piece.text for piece in run)
        done.append(joined if is_kept else OTHER_MATH.sub(delimited, joined))
    return "".join(done)


def _escaped(piece: Piece) -> str:
    """In prose, a dollar sign is a price, and a star between two terms multiplies them."""
    return NOT_MARKDOWN.sub(r"\\\g<0>", piece.text) if piece.kind == "prose" else piece.text


def markdown(text: str, from_master: bool = False) -> Markup:
    if from_master:
        text = re.sub(
            r"\[([^\]]+)\]\(\.\./chapters/[^)]+\)", r"\1", STEP_CHECKER_NOTE.sub("", text)
        )
    # The split leaves text and pictures' addresses in turn.
    parts = PASTED.split(ATTACHED.sub(r"(picture: \1)", text))
    too_long = sum(map(len, parts[::2])) > MAX_TEXT
    html = Markup()
    for at, piece in enumerate(parts):
        if at % 2:
            html += Markup('<img alt="Pasted by the student" src="{}">').format(piece)
        elif too_long:
            html += Markup("<pre>{}</pre>").format(piece)
        else:
            html += Markup(_parser.render("".join(map(_escaped, pieces(_with_dollars(piece))))))
    return html


def for_notebook(text: str) -> Markup:
    """Markdown to stand between tags in a notebook, which typesets it. Its own tags stay text."""
    kept = (
        piece.text
        if piece.kind in ("code", "inline", "display")
        else re.sub(r"\\?\$", DOLLAR, piece.text.replace("<", "&lt;"))
        for piece in pieces(_with_dollars(text))
    )
    return Markup(f"\n\n{''.join(kept)}\n\n")
