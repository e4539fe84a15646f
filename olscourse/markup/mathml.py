"""Turn TeX into MathML, which browsers draw with no script."""

import html
import re
from functools import cache
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from math_core import LatexToMathML

from olscourse.markup.find_math import TAG, TEXT

DOLLARS = re.compile(r"(?<!\\)\$(.+?)(?<!\\)\$")
LABELLED_ARROW = re.compile(r"\\xrightarrow\{([^{}]*)\}")  # Chromium does not stretch it
# What LaTeX and MathJax accept, and how to write it for the converter. A display has one number,
# which is set beside it, so each environment becomes its unnumbered form.
RESPELLINGS = {
    r"\\(?:begin|end)\{equation\*?\}|\\(?:nonumber|notag)\b|\\label\{[^{}]*\}": "",
    r"\\begin\{(?:alignat\*?|alignedat)\}\{\d+\}": r"\\begin{aligned}",
    r"\\(begin|end)\{(?:align|alignat|alignedat|flalign|eqnarray|split)\*?\}": r"\\\1{aligned}",
    r"\\(begin|end)\{gather\*?\}": r"\\\1{gathered}",
    r"\\(begin|end)\{multline\}": r"\\\1{multline*}",
    r"\\mbox\b": r"\\text",
}
NOT_IN_XML = re.compile(r"&(?!lt;|gt;|amp;|quot;)\w+;")
OPERATORS, OPENING, CLOSING = set("=≈≤≥<>+−,"), set("([{"), set(")]}")
LONGEST_UNBROKEN = 14  # symbols; a longer formula in a sentence may wrap on a phone
SHORTEST_PIECE = 4

_converter = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


def split_tag(tex: str) -> tuple[str, str | None]:
    """A display without its `\\tag`, and the number that it held, if it has just one."""
    tags = TAG.findall(tex)
    return (TAG.sub("", tex), tags[0]) if len(tags) == 1 else (tex, None)


def _respelt(tex: str) -> str:
    if len(TAG.findall(tex)) > 1:  # only the converter's own `align` can number each row
        return tex
    for spelling, ours in RESPELLINGS.items():
        tex = re.sub(spelling, ours, tex)
    return tex


@cache
def convert(tex: str, *, display: bool) -> str:
    """Return one `<math>` element. Raises `math_core.LatexError` on bad TeX."""
    # The converter has no math inside \text, so step out of the text and back in.
    tex = TEXT.sub(lambda text: DOLLARS.sub(r"}{\1}\\text{", text[0]), _respelt(tex))
    tex = LABELLED_ARROW.sub(r"\\mathrel{\\overset{\1}{\\longrightarrow}}", tex)
    markup = _converter.convert_with_local_state(tex, displaystyle=display)
    # The converter's \overline is a combining character, which Chromium draws too far left.
    markup = markup.replace("\u0332</mo></mover>", "‾</mo></mover>")
    # A strut, or the root of a short letter hangs below the line.
    markup = markup.replace("<msqrt>", '<msqrt><mspace height="0.72em"/>')
    return NOT_IN_XML.sub(lambda entity: html.unescape(entity[0]), markup)


def inline(tex: str) -> list[str]:
    """Typeset a formula as pieces between which a line may break; browsers never break one."""
    math = parsed(tex, display=False)
    if _symbols(list(math)) <= LONGEST_UNBROKEN:
        return [_written(list(math), display=False)]
    return [_written(piece, display=False) for piece in _pieces(math, break_after=True)]


def displayed(tex: str) -> str:
    """Typeset a display as HTML that a narrow screen can wrap, with reasons as ordinary text."""
    math = parsed(tex, display=True)
    is_aligned = _respelt(tex).lstrip().startswith(r"\begin{aligned}")
    rows = list(math[0]) if len(math) and is_aligned else []
    if len(math) == 1 and rows and all(_is_step(row) for row in rows):
        return f'<div class="chain">{"".join(map(_step, rows))}</div>'
    return f'<div class="line">{_wrappable(math)}</div>'


def _is_step(row: Element) -> bool:
    """Whether a row of `aligned` is at most `left &= right && reason`."""
    return len(row) <= 4 and not any(len(gap) for gap in row[2:3])


def _step(row: Element) -> str:
    left, right, _, reason = [*row, *[Element("mtd")] * 4][:4]
    words = "".join(
        html.escape(part.text or "", quote=False).replace("\xa0", " ")
        if part.tag == "mtext"
        else _written([part], display=False)
        for part in reason
    )
    return (
        f'<div><span class="left">{_wrappable(left)}</span>'
        f'<span class="right">{_wrappable(right)}</span><span class="reason">{words}</span></div>'
    )


def _wrappable(math: Element) -> str:
    """Statements set apart by a wide space are clauses: a line breaks between those first."""
    clauses = [""]
    for piece in _pieces(math, break_after=False):
        clauses[-1] += _written(piece, display=True)
        if _is_wide_space(piece[-1]):
            clauses.append("")
    if len(clauses) == 1:
        return clauses[0]
    return "".join(f'<span class="clause">{clause}</span>' for clause in clauses)


def _is_wide_space(part: Element) -> bool:
    return part.tag == "mspace" and part.get("width") in {"1em", "2em"}


def _pieces(math: Element, *, break_after: bool) -> list[list[Element]]:
    """Cut a formula at wide spaces and operators, outside brackets."""
    pieces: list[list[Element]] = [[]]
    depth = 0
    for part in math:
        pieces[-1].append(part)
        sign = part[0] if part.tag in {"msub", "msup", "msubsup"} else part  # as in (a + b)^2
        if sign.tag == "mo":
            depth += (sign.text in OPENING) - (sign.text in CLOSING)
        if depth:
            continue
        if _is_wide_space(part) and part is math[0]:
            pieces[-1].append(Element("mi"))  # an indent: the sign after it continues a sum
        elif _is_wide_space(part):
            pieces.append([])
        elif _symbols(pieces[-1]) <= SHORTEST_PIECE:
            continue
        elif part.text in OPERATORS and part.get("lspace") != "0":
            # An empty operand on its open side keeps the operator infix, with its spacing.
            if break_after:
                pieces[-1].append(Element("mi"))
                pieces.append([])
            elif part.text != ",":
                pieces.append([Element("mi"), pieces[-1].pop()])
    return [piece for piece in pieces if piece]


def _symbols(parts: list[Element]) -> int:
    return sum(len(text) for part in parts for text in part.itertext())


def parsed(tex: str, *, display: bool) -> Element:
    return ElementTree.fromstring(convert(tex, display=display))


def _written(parts: list[Element], *, display: bool) -> str:
    math = Element("math", {"displaystyle": "true"} if display else {})
    math.extend(parts)
    return ElementTree.tostring(math, encoding="unicode")
