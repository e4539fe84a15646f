"""Spell TeX, plain typing or Unicode as the parser's tokens, and tell words from algebra."""

import re
import unicodedata
from collections.abc import Container, Iterator
from typing import NamedTuple

from ...reading.tokens import BRACED, LETTER, tokenise
from .rewriting import NAMED


def words(listed: str) -> list[str]:
    return listed.split()


_GREEK = {
    unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}"): spelt
    for name in {*NAMED.lower().split("|"), "nu", "xi"} - {"eps"}
    for case, spelt in (("SMALL", name), ("CAPITAL", name.title()))
    if LETTER.fullmatch("\\" + spelt)
}
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar"}
_SIGNS = {
    r"\implies": r"=> ==> <=> <==> -> --> ⇒ ⟹ ⇔ ⟺ ∴ → ⟶ ⇨ ↔ \Longleftarrow \Leftarrow \rArr \Rarr"
    r" \leftrightarrow \longleftrightarrow \Downarrow \downarrow ⇓ ↓",
    r"\text{because}": r"∵ \because",
    "=": r"== ≡ <- \longequal",
    r"\ge": ">=",
    r"\le": "<=",
    r"\ne": "!= =/=",
    r"\approx": r"≈ ~= \simeq",
    r"\sim": "∼",
    r"\times": r"⋅ ∙ • @ ∗ \bullet \centerdot \cdotp",
    r"\|": r"|| ‖ ∥ \parallel",
    r"\partial": r"∂ \part \del",
    r"\mathbb{E}": r"\E \EE \Exp",
    r"\top": r"\T \trans \transpose \tran ⊺",
    r"\underbrace": r"\overbrace",
    "[": r"\lbrack",
    "]": r"\rbrack",
    r"\nabla": r"∇ ▽ \grad \triangledown \bigtriangledown",
    r"\prod": "∏",
    r"\in": "∈",
    r"\forall": "∀",
    r"\infty": "∞",
    r"\dots": "… ⋯",
    r"\mathbf": r"\vec \underline \overrightarrow \bold \bs \mb \mat \vect \vb",
    r"\epsilon": r"\varepsilon",
    r"\frac": r"\cfrac \nicefrac \sfrac",
    r"\bar{": r"\langle \lang ⟨",
    "}": r"\rangle \rang ⟩",
    r"\frac{1}{2}": "½",
    "'": "′ ’ ´ .T",
    "-": "– —",
    "/": "÷ ⁄",
    r"\text{sqrt}": "√",
    r"\quad": r"。 、 ・ ∎ \checkmark \square \blacksquare \qed \Box \hfill \newline ←",
}
_USUAL = {other: usual for usual, others in _SIGNS.items() for other in others.split()}
_FUNCTIONS = {
    **{name.lower(): name for name in words("Var Cov Corr sd tr det log exp diag rank sign")},
    **{name: name for name in words("sqrt mean inv abs norm pow transpose argmin plim se min max")},
    **{"cor": "Corr", "trace": "tr", "ln": "log", "avg": "mean", "std": "sd"},
}
_ACRONYM = "SSTO|SS[RETXYxy](?![xyXY])|SP|[RETW]SS|MS[ER]|[LR]HS|S[QCK][RETQ]|[TRW]SE|LR"
_MARK = "(?:[_-]?(?:hat|bar|tilde))"
_GREEK_SYMBOL = rf"(?:{NAMED}){_MARK}?(?:_?\d)?{_MARK}?(?![A-Za-z])"
# One symbol of a run such as nxbar, b1xi or beta1hat.
_SYMBOL = re.compile(
    rf"(?P<sum>sum|SUM|Sum)|(?P<moment>SS?|s)(?P<of>[xyz]{{2}}|[XY]{{2}})|(?P<name>{_ACRONYM})"
    rf"|(?P<letter>{NAMED}|[A-Za-z])(?P<early>{_MARK})?"
    rf"(?P<index>_?\d(?={_MARK})|\d\d?|(?<=[acdehkmqrtuvwxyzXY])[ij](?![a-z][a-hk-z]))?"
    rf"(?P<late>{_MARK})?"
)
SHORT_WORDS = frozenset(
    words(
        "all an and any are as at be but by can did do due eq for get got has how ie if in is"
        " it its key let lhs may new no nor not now of off ok on one or our out per put "
        "qed rhs say see set so the to too try two up us use via was way we who why yes yet "
        "you his her add fit row end ols foc law iid aim that what top num den ch lie"
        " et ou est une les des par que con por del los las und der die das ist mit"
    )
)
# A word in another script, or with an accent that algebra does not use.
_FOREIGN = (
    r"[\u0400-\u0e7f\u1100-\u11ff\u3040-\u30fa\u30fc-\u9fff]+"
    r"|(?:[a-z]')?[A-Za-z]{0,20}(?:[\u0300\u0301\u0306\u0308\u030c\u0327\u0328ßłĐđ][A-Za-z]*)+"
)
_PIECE = re.compile(
    rf"(?P<space>\s+|\\[,;:! >])|(?P<foreign>{_FOREIGN})"
    rf"|\\(?:(?:inter)?text(?:rm|it|bf|sf)?|mathrm|mbox|operatorname\*?)\s*(?P<text>{BRACED})"
    rf"|[_^](?P<greek>{_GREEK_SYMBOL}|\{{{_GREEK_SYMBOL}\}})"
    # A bracketed power such as ^(b1 c) is algebra, and not a label.
    rf"|(?!\^\([^()]*(?:{_GREEK_SYMBOL}|[a-z]\d))"
    rf"(?P<script>[_^](?:\{{[A-Za-z]{{2,}}\}}|\([^()]{{1,12}}\)|-(?:[\d.]*\d|T)|\d\d+(?![\w\\]))"
    r"|_(?:\{[a-z]\d\}|[ijt]\d(?![\d.])|\d(?i:SLS))|(?<=S)_\dy(?!\w))"
    r"|(?P<short>_[A-Za-z]+|\^[A-Za-z]|[_^]\d)"
    r"|(?P<run>(?:i\.e|e\.g|s\.t|w\.r\.t|Q\.E\.D)\.?|[A-Za-z]+['’](?:s|t|ll|ve|re|m)(?= [a-z]{2})"
    rf"|[A-Za-z][A-Za-z\d]*(?:(?:_\d)?{_MARK}\d?(?![a-z]))?)"
    r"|\\begin\{array\}\{[^{}]*\}|\\(?:begin|end)\{\w+\*?\}|\\(?:left|right|middle)\s*(?:\\?\||\.)"
    r"|\\[A-Za-z]+|\\.|(?<=\s)<-(?=\s)|<==?>|[=-]{1,2}>|=/=|[=<>!~:]=|=:|\|\||\.T\b|\.\.\.|\S"
)
# After a full stop, this makes it a sign of multiplication.
_FACTOR = re.compile(rf" ?(?:\(|[A-Za-z](?![A-Za-z.])|\\(?:sum|frac|bar|hat|over|left|{NAMED}))")
_SMALL = re.compile("(?P<above>[⁰¹²³⁴-⁹⁻⁽⁾ⁱⁿᵀᵗᵐᴺ]+)|[₀-₉₌ᵢⱼₖₓᵧₙₜ]+")


class Piece(NamedTuple):
    """A token, or a word of prose. `spaced` says that a space came before it."""

    text: str
    is_word: bool = False
    spaced: bool = False


def _from_unicode(line: str) -> str:
    def script(found: re.Match[str]) -> str:
        inside = unicodedata.normalize("NFKC", found[0].replace("ᵧ", "y"))
        return f"{'^' if found['above'] else '_'}{{{inside}}}"

    def letter(found: re.Match[str]) -> str:
        if not found[1].isalpha():  # such as ½
            return found[0]
        plain = unicodedata.normalize("NFKC", found[1])
        tex = rf"\{_GREEK[plain]} " if plain in _GREEK else plain
        if "BOLD" in unicodedata.name(found[1], ""):
            tex = rf"\mathbf{{{tex}}}"
        tex = rf"\{_ACCENTS[found[2]]}{{{tex}}}" if found[2] else tex
        index = r"\d|[ij](?![a-z]{2}|[fnst]\b)" if found[2] or plain == "ε" else r"\d"
        indexed = plain != "Σ" and re.match(index, line[found.end() : found.end() + 3])
        return tex + "_" * bool(tex != found[1] and indexed)

    line = re.sub("[！-～𝛛𝜕𝛁𝛻𝟎-𝟿]", lambda wide: unicodedata.normalize("NFKC", wide[0]), line)
    line = _SMALL.sub(script, unicodedata.normalize("NFD", line).replace("=\u0338", r"\ne "))
    line = re.sub(r"(_\{\w+\})([\u0302-\u0305])", r"\2\1", line)
    return re.sub(r"([^\W\d_])([\u0302-\u0305])?", letter, line)


def _is_word(run: str) -> bool:
    """English, as against a product such as Xw or nxbar."""
    if run.lower() in SHORT_WORDS - {"lhs", "rhs"}:
        return run[1:].islower() or len(run) > 2
    if not run.isalnum() and not re.search(_MARK, run):
        return True
    if re.fullmatch(r"(?:[cdeuwxyzXY][ij]){2,}|.*S[xy]{2}.*", run):
        return False
    symbols = [found[0] for found in _SYMBOL.finditer(run)]
    strays = "".join(each for each in symbols if len(each) < 3 and each.isalpha())
    if not run.isalpha() or len(run) < 4 or set(strays) <= set("abcdmnwxyzABHMNPXYZi"):
        return False
    return bool(re.search("[aeiouy]", run[1:]) or re.fullmatch("[A-Z]*[AEOU][A-Z]+s?", run))


def _symbols(run: str) -> Iterator[str]:
    """The TeX of each symbol in a run of letters and digits."""
    for found in re.finditer(rf"{_SYMBOL.pattern}|\d", run):
        if found["sum"]:
            yield r"\sum"
        elif found["moment"]:
            yield f"{found['moment'][0]}_{{{found['of'].lower()}}}"
        elif found["name"]:
            yield rf"\text{{{found['name']}}}"
        elif letter := found["letter"]:
            tex = letter if len(letter) == 1 else "\\" + {"eps": "epsilon"}.get(letter, letter)
            if mark := found["early"] or found["late"]:
                tex = rf"\{mark.lstrip('_-')}{{{tex}}}"
            yield tex + (f"_{{{found['index'].lstrip('_')}}}" if found["index"] else "")
        else:
            yield found[0]


def _run(run: str, following: str) -> str | None:
    """The TeX of a run of letters, or None if it is a word."""
    called = following.lstrip()[:1] in ("(", "[", "{", "\\", "_")
    if run.lower() in _FUNCTIONS:
        bare = run.lower() in ("log", "ln", "plim") and not re.match(r"[ -][a-z]{3}", following)
        bare = bare or bool(run in ("det", "tr", "rank") and re.match(r" [A-Z]\b", following))
        return rf"\text{{{_FUNCTIONS[run.lower()]}}}" if called or bare else None
    if run == "an" and re.match(r"\\[a-z]| *[+=]| - ", following):
        return "a n"
    if run in ("grad", "nabla") and following.lstrip()[:1] != "=":
        return r"\nabla"
    if run == "SS" and following[:1] == "_":
        return r"\text{SS}"
    if re.fullmatch(r"s[xy]|S\d[\dy]", run) and following[:1] != "_":
        return f"{run[0]}_{{{run[1:]}}}"
    if run in ("hat", "bar", "tilde"):
        return rf"\text{{{run}}}" if following[:1] == "(" else None
    if following[:1] == "(" and (ending := re.fullmatch(r"(\w{1,2})(Var|Cov|var|cov)", run)):
        return " ".join(_symbols(ending[1])) + rf" \text{{{ending[2].title()}}}"
    if run.lower() == "sum" and re.match(r" (?:of|to|is|over|up|the|and)\b", following):
        return None
    return None if _is_word(run) else " ".join(_symbols(run))


def _is_label(letters: str, mark: str) -> bool:
    """Whether they all belong in a subscript, as in d_min, and not just the first, as in x_iy."""
    unlike_an_index = mark == "_" and letters[0] in "lmo" and len(letters) > 1
    return unlike_an_index or (_is_word(letters) and len(letters) > 3)


def _script(found: re.Match[str], following: str) -> tuple[str, str]:
    """A script with its braces, and what is left of the letters after it."""
    mark, inside = found[0][0], found[0][1:]
    if found["script"]:
        index = mark == "^" and re.fullmatch(r"\([a-z]\)", inside)
        inside = inside if index or re.fullmatch(r"\(-?[a-z]\)", inside) else inside.strip("(){}")
    elif (
        not re.fullmatch("[ijklm]{2}|[xyzXY]{2}|[A-Z]{2,}|new|[ogw]ls|iv|res|reg|tot", inside)
        or following[:1] == "_"
        or (found.string[: found.start()].endswith(("P", "M")) and inside[0] in "XZ")
    ) and not _is_label(inside, mark):
        return f"{mark}{inside[0]} ", inside[1:]
    label = re.fullmatch(r"\d?[A-Za-z]{3,}|IV|LS|ML|iv", inside)
    return rf"{mark}{{\text{{{inside}}}}}" if label else f"{mark}{{{inside}}}", ""


def _text(inside: str, scripted: bool, following: str) -> str | None:
    r"""The TeX for what is in a \text or an \operatorname, or None if it is prose."""
    if scripted or (following[:1] in "([" and inside.isalpha() and not _is_word(inside)):
        return rf"\text{{{_FUNCTIONS.get(inside.lower(), inside)}}}"
    if inside.lower() in _FUNCTIONS or inside.startswith("arg") or inside in ("Bias", "sign"):
        return rf"\text{{{_FUNCTIONS.get(inside.lower(), inside)}}}"
    if len(inside) == 1 and inside.isalpha():
        return inside
    return rf"\text{{{inside}}}" if re.fullmatch(_ACRONYM, inside) else None


def pieces(line: str, names: Container[str] = ()) -> list[Piece]:
    """The tokens and words of one line. The words in `names` stand for numbers.

    >>> [piece.text for piece in pieces("so b1 = x̄²")]
    ['so', 'b', '_', '1', '=', '\\\\bar', '{', 'x', '}', '^', '{', '2', '}']
    """
    line = _from_unicode(line)
    result: list[Piece] = []
    at, spaced = 0, False
    while found := _PIECE.match(line, at):
        at, typed = found.end(), found[0]
        following = line[at : at + 12]
        tex: str | None = _USUAL.get(typed, typed)
        if found["space"]:
            # The space that ends a command's name is no gap.
            spaced = not (result and LETTER.fullmatch(result[-1].text) and following[:1] in "_^")
            continue
        if found["text"]:
            typed = found["text"][1:-1].strip()
            before = "".join(piece.text for piece in result[-4:])
            scripted = bool(re.search(r"[_^](?:\{(?:\w,)?)?$", before))
            tex = _text(typed, scripted, following)
            if tex is None and found[0].startswith((r"\mathrm", r"\textbf")):
                inner = pieces(typed)
                if re.search("[XY^'_]|^d", typed) and not any(each.is_word for each in inner):
                    tex = f"{{{' '.join(each.text for each in inner)}}}"
        elif found["foreign"]:
            tex = None
        elif found["greek"]:
            run = re.sub("[_{}]", "", found["greek"])
            tex = f"{typed[0]}{{{' '.join(_symbols(run))}}}"
        elif found["script"] or found["short"]:
            tex, rest = _script(found, following)
            at -= len(rest)
        elif found["run"]:
            tex = _run(typed, following)
            if tex is None and result and result[-1].text == "{" and following[:1] == "}":
                tex = rf"\text{{{typed}}}"
        elif typed == "." and result and not result[-1].is_word and _FACTOR.match(following):
            tex = r"\times" if spaced == (following[0] == " ") else tex
        elif tex == typed and (unicodedata.category(typed[0]) == "So" or "①" <= typed <= "⑳"):
            tex = r"\quad"  # a tick, or the number of an equation
        if typed in names:
            tex = rf"\text{{{typed}}}"
        if tex is None or tex == r"\text{because}":
            prose = unicodedata.normalize("NFC", typed) if tex is None else "because"
            said = re.findall(r"[^\W\d_]+", prose) or ["-"]
            result += [Piece(word, True, spaced) for word in said]
        else:
            for place, token in enumerate(tokenise(tex.replace("%", r"\%"))):
                result.append(Piece(token, False, spaced and not place))
        spaced = False
    return result
