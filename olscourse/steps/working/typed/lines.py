"""Find the statements in a student's lines, and what the words around them make of each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from textwrap import shorten
from typing import Literal, NamedTuple

from ...errors import MAX_STEPS, StepError, TooBig
from ...evaluating.ellipses import as_series
from ...reading.displays import restrictions
from ...reading.parser import parse
from ...reading.tokens import CLOSE, COMPARISONS, LIMITS, OPEN, join, require_short, word
from ...reading.tree import Node
from .brackets import Habits, bracketed
from .rewriting import SYSTEM, in_context, rewritten
from .spelling import SHORT_WORDS, Piece, pieces, words

RELATIONS = COMPARISONS | LIMITS | {r"\in"}
_OPERATORS = {"+", "-", r"\times", "*", "/"}
_BREAKS = {",", ";", ":", ".", "?", "!", r"\quad", r"\implies", r"\forall", "$"}
_LOSS_CALLED_E = re.compile(r"\\(?:partial|nabla)E\((?:(?!\\mid)[\w\\,])+\)")
_NEW_TERM = re.compile(r"\+(?:\\hat\{?)?(?:b|\\beta)\}?_\{?[1-9]\}?$")  # a slope, yet to multiply
_USE_LETTERS = "If it is a variable, call the outcome y and the regressor x"
# What the last such word before a statement makes of it.
Cue = Literal["", "assumed", "reason"]
_CUES: dict[str, Cue] = {
    **dict.fromkeys(["since", "because", "as", "using", "use", "by", "from", "recall"], "reason"),
    **dict.fromkeys(
        words(
            "let define defining denote write writing put take where with assume assuming "
            "assumption suppose given if when provided unless for under consider require requires"
            " need needs subject constraint impose où donde onde wobei где 其中 设"
        ),
        "assumed",
    ),
    **dict.fromkeys(
        words(
            "so then thus hence therefore get gets gives give giving yields obtain have find "
            "becomes is implies leaves leaving follows solve solving"
        ),
        "",
    ),
}

# "By the chain rule" and "for the slope" open a step, and do not make it a reason or a condition.
_NEAR_ONLY = frozenset(words("since because as using use by from for with under take"))
# What follows one of these is not a left side, as in "add and subtract ybar".
_ACTS_ON = frozenset(words("add subtract by out in substitute insert use using"))


@dataclass(eq=False)
class Side:
    """An expression and the relation before it. `problem` says why it has no `tree`."""

    line: int
    relation: str
    typed: list[Piece]
    implied: bool = False
    tree: Node | None = None
    tex: str = ""
    problem: str = ""


@dataclass(eq=False)
class Chain:
    """Expressions joined by relations, and the `word` before them.

    An `aside` is a reason or a condition that stands beside the argument.
    """

    sides: list[Side]
    cue: Cue = ""
    aside: bool = False
    word: str = ""
    restrictions: list[Node] = field(default_factory=list)


class Working(NamedTuple):
    """`shown` holds each line's words and sides in order, and `words` all its words."""

    chains: list[Chain]
    shown: dict[int, list[str | Side]]
    words: frozenset[str]


class _Fragment(NamedTuple):
    """A stretch of algebra, and the words and stops before it."""

    lead: list[Piece]
    algebra: list[Piece]

    @property
    def states(self) -> bool:
        return len(_cut(self.algebra)) > 1


def _step(token: str) -> int:
    opens = token in OPEN or token.startswith(r"\begin")
    return opens - (token in CLOSE or token.startswith(r"\end"))


def _depth(row: Sequence[Piece]) -> int:
    return sum(_step(piece.text) for piece in row)


def _cut(algebra: Sequence[Piece]) -> list[tuple[str, list[Piece]]]:
    """Split at the relations outside brackets."""
    sides: list[tuple[str, list[Piece]]] = [("", [])]
    depth = 0
    for piece in algebra:
        depth += _step(piece.text)
        if depth <= 0 and piece.text in RELATIONS:
            sides.append((piece.text, []))
        else:
            sides[-1][1].append(piece)
    return sides


def _names(lines: Sequence[str]) -> set[str]:
    """The words that are used as symbols, as in `slope = ...` or `ax + by`."""
    names = set()
    for line in lines:
        row = [Piece(","), *pieces(line), Piece(",")]
        for before, piece, after in zip(row, row[1:], row[2:], strict=False):
            if piece.is_word and not before.is_word and not after.is_word:
                defined = after.text in ("=", "*", "/", "^") and piece.text.lower() not in _CUES
                ends = after.text in (*_OPERATORS, *RELATIONS, ",", ")", "}")
                used = before.text in ("=", "+", "*", "/") or before.text + after.text == "-)"
                if defined or (used and ends) or before.text in (r"\partial", r"\nabla"):
                    names.add(piece.text)
    return names - {"this", "This", "which", "it", "zero"}


def _spelt(line: str, names: set[str]) -> list[Piece]:
    """A line's pieces. Where dollars mark the algebra, all that is outside them is words."""
    parts = re.split(r"(?<!\\)\$|\\[()]", re.sub(r"(\\text\{[^{}$]*)\$([^$]*)\$", r"\1", line))
    marked = len(parts) > 2 and "=" not in "".join(parts[::2])
    row: list[Piece] = []
    for place, part in enumerate(parts):
        if marked and place % 2 == 0:
            found = re.findall(r"[^\W\d_]+|[,.;:]", part)
            row += [Piece(each, each.isalpha(), True) for each in found]
        else:
            row += pieces(part, names)
    return row


def _rows(text: str) -> Iterator[tuple[int, list[Piece]]]:
    r"""Each row with its line's number. A bracket may run on, if a line below closes it."""
    lines = SYSTEM.sub(r"\1 \2 \3", text.strip()).splitlines()
    if len(lines) == 1 and not re.search("matrix|cases|array", text):
        lines = re.split(r"\\\\(?![a-z])(?:\[[-.\w]+\])?", lines[0])
    if sum(bool(line.strip()) for line in lines) > MAX_STEPS:
        raise TooBig(f"it has more than {MAX_STEPS} rows or relations")
    lines = [rewritten(line) for line in lines]
    names = _names(lines)
    spelt = [(number, _spelt(line, names)) for number, line in enumerate(lines, 1)]
    spelt = [(number, row) for number, row in spelt if row]
    while spelt:
        number, row = spelt.pop(0)
        depth, reach = _depth(row), 0
        while depth > 0 and reach < len(spelt) and spelt[reach][1][0].text not in RELATIONS:
            depth, reach = depth + _depth(spelt[reach][1]), reach + 1
        if not depth:
            row += [piece for _, more in spelt[:reach] for piece in more]
            del spelt[:reach]
        yield from ((number, each) for each in _without_layout(row) if each)


def _without_layout(row: list[Piece]) -> Iterator[list[Piece]]:
    r"""Split at \\ and drop each &, outside matrices. A third column is set apart."""
    kept: list[Piece] = []
    inside = 0
    for before, piece in zip([Piece(""), *row], row, strict=False):
        inside += piece.text.startswith(r"\begin") - piece.text.startswith(r"\end")
        if inside or piece.text not in ("&", "\\\\"):
            kept.append(piece)
        elif piece.text == "\\\\" and _depth(kept) <= 0:
            yield kept
            kept = []
        elif before.text == "&":
            kept.append(Piece(r"\quad"))
    yield kept


def _opened(row: list[Piece]) -> list[Piece]:
    r"""Take the brackets off remarks, conditions and whole statements, as in \boxed{a = b}."""
    row = list(row)
    starts: list[int] = []
    for at, piece in enumerate(row):
        if piece.text in OPEN:
            starts.append(at)
        elif piece.text in CLOSE and starts:
            start = starts.pop()
            inside, before = row[start + 1 : at], row[start - 1] if start else Piece(",")
            if starts:
                continue
            apart = before.is_word or before.text in (*_BREAKS, *RELATIONS)
            called = word(before.text) or before.text in ("P", "E", "_", "^", "}", "1")
            stated = len(_cut(inside)) > 1 and (apart or (row[start].spaced and not called))
            if row[start].text == "{":
                font = before.text == r"\mathbf" and len(_cut(inside)) > 1
                if font or (stated and apart):
                    row[start - font] = row[start] = row[at] = Piece(r"\quad")
            elif stated or any(each.is_word for each in inside):
                row[start], row[at] = Piece("(", True), Piece(")", True)
    return row


def _is_operand(algebra: Sequence[Piece], piece: Piece, after: Piece) -> bool:
    """Whether a word stands where only a part of the formula could, and so is never skipped."""
    before = "".join(each.text for each in algebra[-12:])
    if algebra and algebra[-1].text in _OPERATORS and after.text and not after.is_word:
        return True
    if after.is_word or piece.text.lower() in SHORT_WORDS or piece.text.lower() in _CUES:
        return False
    attached = after.text == "_" or (after.text == "(" and not after.spaced)
    return attached or bool((before and after.text == "+") or _NEW_TERM.search(before))


def _fragments(row: list[Piece]) -> list[_Fragment]:
    fragments = [_Fragment([], [])]
    depth = 0
    row = _opened(row)
    for piece, after in zip(row, [*row[1:], Piece("")], strict=True):
        lead, algebra = fragments[-1]
        decimal = piece.text == "." and after.text.isdecimal() and not after.spaced
        if piece.text == r"\quad" and algebra:
            unfinished = algebra[-1].text in (*RELATIONS, *_OPERATORS)
            if unfinished or after.text in (*RELATIONS, "+"):
                continue
        # An arrow between two equations is "so", and not a limit.
        arrow = piece.text == r"\to" and (not algebra or fragments[-1].states)
        prose = piece.is_word and not _is_operand(algebra, piece, after)
        if depth <= 0 and (prose or arrow or (piece.text in _BREAKS and not decimal)):
            if prose and algebra[2:] and algebra[-1].text == algebra[-2].text == "-":
                del algebra[-2:]  # A dash before a remark. A single one may be a minus.
            if algebra:
                fragments.append(_Fragment([], []))
            fragments[-1].lead.append(piece)
        else:
            depth += _step(piece.text)
            algebra.append(piece)
    return fragments


def _cue(lead: Sequence[Piece], before: Cue, beside: bool) -> Cue:
    """What the words before a statement make of it. After "and", that is as for the last one."""
    said = [piece.text.lower() for piece in lead if piece.text != r"\quad"]
    if said and set(said) <= {"and", ","} and ("and" in said or before == "assumed"):
        return before
    said = [each for each in said if each not in ("that", "also", "the", "fact")]
    for place, each in enumerate(reversed(said[-5:])):
        if place and each in _NEAR_ONLY and not beside:
            continue
        if each in _CUES or each in (",", ".", ":", r"\implies"):
            return _CUES.get(each, "")
    return "reason" if "(" in said else ""


def _restricts(algebra: Sequence[Piece], row: Sequence[Piece]) -> bool:
    index, relation, *rest = (*(piece.text for piece in algebra), "")
    if [index, *rest] == ["t", "1", ""]:  # "t = 1, ..., T", if t is a subscript
        return "_t" in "".join(piece.text for piece in row if piece.text != "{")
    return index in ("i", "j") and relation in RELATIONS


class _Reader:
    def __init__(self, habits: Habits) -> None:
        self.habits = habits
        self.chains: list[Chain] = []
        self.shown: dict[int, list[str | Side]] = {}
        self.main: Chain | None = None

    def row(self, line: int, row: list[Piece], continued: bool) -> None:
        """`continued` says that the next row starts with a relation."""
        shown = self.shown.setdefault(line, [])
        fragments = _fragments(row)
        cue: Cue = ""
        stated = False
        for fragment in fragments:
            lead, algebra = fragment
            shown += [piece.text for piece in lead]
            cue = _cue(lead, cue, stated) if lead else cue
            if not algebra:
                continue
            if _restricts(algebra, row):
                self._restrict(algebra)
            elif fragment.states or self._counts(fragment, fragments, continued):
                count = len(self.chains)
                shown += self._add(line, algebra, cue, stated, continued)
                if lead and len(self.chains) > count:
                    self.chains[-1].word = lead[-1].text.lower()
                stated = stated or not cue or algebra[0].text in RELATIONS
                continue
            shown.append(Side(line, "", algebra))

    def _counts(self, fragment: _Fragment, row: list[_Fragment], continued: bool) -> bool:
        """Whether an expression with no relation is part of the argument, and not of a sentence."""
        if any(each.states for each in row):
            return fragment is row[0] and not fragment.lead and self._is_open(fragment.algebra)
        if fragment is not [each for each in row if each.algebra][-1] and fragment.lead:
            return False
        if not any(piece.is_word for each in row for piece in each.lead):
            return True
        if fragment is row[0] and not fragment.lead and len(fragment.algebra) > 1:
            return not self.chains or self._is_open(fragment.algebra)
        is_object = self.main and any(each.text.lower() in _ACTS_ON for each in fragment.lead[-1:])
        return fragment is row[-1] and continued and len(fragment.algebra) > 1 and not is_object

    def _is_open(self, algebra: Sequence[Piece]) -> bool:
        """Whether the last expression runs on into this one."""
        if not self.main:
            return False
        last = self.main.sides[-1].typed
        return not last or last[-1].text in _OPERATORS or algebra[0].text in _OPERATORS

    def _restrict(self, algebra: Sequence[Piece]) -> None:
        tokens = [piece.text for piece in algebra]
        if self.chains and tokens[1] != "=" and tokens[2:] in (["i"], ["j"]):
            self.chains[-1].restrictions += restrictions(tokens)

    def _add(
        self, line: int, algebra: list[Piece], cue: Cue, beside: bool, continued: bool
    ) -> list[Side]:
        (_, first), *rest = _cut(algebra)
        sides = [Side(line, relation, typed) for relation, typed in rest]
        main = self.main
        last = main.sides[-1] if main else None
        unfinished = last and (not last.typed or last.typed[-1].text in _OPERATORS)
        # A row such as `-2 \sum e_i = 0` starts with a sign, yet is a statement of its own.
        signed = first and first[0].text in _OPERATORS and (not rest or first[0].text != "-")
        if main and last and not first:
            if not last.typed:  # the relation ends one line, and starts the next too
                main.sides.pop()
            main.sides += sides
        elif main and last and not beside and not last.typed:
            sides.insert(0, Side(line, main.sides.pop().relation, first))
            main.sides += sides
        elif (
            main
            and last
            and not beside
            and (unfinished or signed or (not rest and self.habits.lines_run_on))
        ):
            last.typed += first
            main.sides += sides
        elif main and line and not rest and not continued:
            sides = [Side(line, "=", first, implied=True)]
            main.sides += sides
        else:
            sides.insert(0, Side(line, "", first))
            goes_on = main is not None and main.sides[0].line < line == main.sides[-1].line
            aside = cue == "reason" or (beside and (bool(cue) or (goes_on and continued)))
            self.chains.append(chain := Chain(list(sides), cue, aside))
            if not main or not (aside or (cue and continued and len(main.sides) > 2)):
                self.main = chain
        return sides


def _parse(side: Side, habits: Habits, respelt: dict[str, list[str]]) -> None:
    try:
        if _depth(side.typed) > 0:
            raise StepError("a bracket is opened and never closed")
        if "---" in "".join(piece.text for piece in side.typed):
            raise StepError("a fraction must be typed on one line, as in (a + b) / (c + d)")
        if any("cases" in piece.text for piece in side.typed):
            side.typed = [Piece(rf"\text{{{p.text}}}") if p.is_word else p for p in side.typed]
        if stray := next((piece.text for piece in side.typed if piece.is_word), None):
            raise StepError(f'the word "{stray}" is inside a formula. {_USE_LETTERS}')
        tokens = [t for each in bracketed(side.typed, habits) for t in respelt.get(each, [each])]
        side.tex, side.tree = join(tokens), parse(tokens).rewrite(as_series)
    except StepError as error:
        # The parser may point at one token of a part, which is not enough to find the place by.
        part, said, _ = str(error).partition("the brackets and signs in ")
        side.problem = part + (said and said + shorten(join([p.text for p in side.typed]), 200))
    except RecursionError:
        side.problem = "it is nested too deeply"


def _two_faced(sides: Sequence[Side], declared: bool) -> dict[str, list[str]]:
    r"""How this text uses \Sigma, V, E, bars and "mean", each of which has two senses."""
    after: dict[str, set[str]] = {}
    typed = ""
    for side in sides:
        tokens = [piece.text for piece in side.typed if piece.text not in ("{", "}")]
        typed += "".join(tokens)
        for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
            after.setdefault(token, set()).add(following)
    everything = set().union(after, *after.values())
    respelt = {}
    matrices = everything & {"'", r"\top", r"\prime", "T", r"\mathbf"}
    ends = {"", ")", "]", "+", "-", "X", "^"}
    if not matrices or not (declared or after.get(r"\Sigma", set()) & ends):
        respelt[r"\Sigma"] = [r"\sum"]
    if after.get("V", {""}) <= {"(", "[", r"\{"}:
        respelt["V"] = [r"\text{Var}"]
    if matrices and after.get("|", set()) | after.get(r"\rvert", set()) >= {"^"}:
        respelt |= dict.fromkeys(("|", r"\lvert", r"\rvert"), [r"\|"])
    if len(data := everything & {*"xyXY"}) == 1:
        respelt[r"\text{mean}"] = [r"\bar", *data]
    after_e = after.get("E", set())
    varied = everything & {"d", r"\partial"} or {"'", "("} <= after_e
    if _LOSS_CALLED_E.search(typed) or (varied and not after_e <= {"(", "[", r"\{", "_", "^"}):
        respelt["E"] = [r"\text{Err}"]
    return respelt


def read(text: str, habits: Habits, start: str = "") -> Working:
    """The lines of `start` come first, and all have the number 0."""
    require_short(text)
    text = in_context(text, start)
    rows = [(0, row) for _, row in _rows(start)] + list(_rows(text))
    if sum(piece.text in RELATIONS for _, row in rows for piece in row) > MAX_STEPS:
        raise TooBig(f"it has more than {MAX_STEPS} rows or relations")
    reader = _Reader(habits)
    for (line, row), (_, below) in zip(rows, [*rows[1:], (0, [Piece("")])], strict=False):
        reader.row(line, row, continued=below[0].text in RELATIONS)
    sides = [side for chain in reader.chains for side in chain.sides]
    respelt = _two_faced(sides, declared=r"{\Sigma}" in text)
    mentioned = [each for row in reader.shown.values() for each in row if isinstance(each, Side)]
    for side in dict.fromkeys([*sides, *mentioned]):
        _parse(side, habits, respelt)
    said = frozenset(piece.text.lower() for _, row in rows for piece in row if piece.is_word)
    return Working(reader.chains, reader.shown, said)
