"""Split a display into its chains of relations, leaving out the reasons."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..errors import MAX_STEPS, StepError, TooBig
from .parser import parse
from .tokens import COMPARISONS, LIMITS, Tokens, closing, cut, depths, join, split, tokenise, word
from .tree import INDEX_LETTERS, Node, node, symbol

_RELATIONS = COMPARISONS | LIMITS
_OPERATORS = ("+", "-", r"\times", "/")
_BREAKS = (",", ";", r"\quad", r"\implies", r"\forall")
_CONNECTIVE = re.compile(
    r"(?:and|so|or|for|if|with|where|when|whenever|then|since|hence|but|because|that is|which"
    r"|while|gives?|implies|provided|as|at|unless|therefore|subject|i\.e\.)\b.*|\(.*|.*:|\W*"
)
_LETTERS = INDEX_LETTERS - {"t", "h", "s", "m"}


@dataclass(eq=False)
class Side:
    """An expression, the relation before it, and the rows of the display that they occupy."""

    relation: str
    lines: list[int]
    tokens: list[str] = field(default_factory=list)

    @property
    def unfinished(self) -> bool:
        return not self.tokens or self.tokens[-1] in _OPERATORS


@dataclass
class Chain:
    """Expressions joined by relations, and any restrictions on their free indices."""

    sides: list[Side]
    restrictions: list[Node] = field(default_factory=list)


def restrictions(tokens: Tokens) -> list[Node]:
    r"""Read `i \ne j` and `j = 1, \dots, k - 1`."""
    pieces = [piece for piece in split(tokens, {","}) if piece]
    found = []
    letters: list[str] = []
    while pieces:
        piece = pieces.pop(0)
        if len(piece) == 1:
            letters += piece
        elif piece[1] != "=" or not pieces or "=" in pieces[0] or piece[2:] in (["i"], ["j"]):
            found.append(parse(piece))
        else:
            values = [piece[2:]]
            while pieces and not _RELATIONS & set(pieces[0]):
                values.append(pieces.pop(0))
            for letter in (*letters, piece[0]):
                found.append(node("range", symbol(letter), parse(values[0]), parse(values[-1])))
            letters = []
    if any(each.kind not in ("range", "relation") for each in found):
        raise StepError(f"{join(tokens)} does not restrict an index")
    return found


def _is_restriction(tokens: Tokens) -> bool:
    if not tokens or tokens[0] not in _LETTERS:
        return False
    return len(tokens) == 1 or tokens[1] in COMPARISONS or tokens[1] == ","


def _plain_relations(tokens: list[str]) -> list[str]:
    """Drop what is written above or below a relation."""
    result, at = [], 0
    while at < len(tokens):
        token, at = tokens[at], at + 1
        if token == r"\xrightarrow":
            while tokens[at : at + 1] in (["["], ["{"]):
                at = closing(tokens, at) + 1
            token = r"\to"
        elif token in (r"\overset", r"\stackrel", r"\underset") and tokens[at : at + 1] == ["{"]:
            after = closing(tokens, at) + 1
            below = tokens[after : after + 3]
            if len(below) == 3 and below[1] in _RELATIONS | {r"\implies"}:
                token, at = below[1], after + 3
        result.append(token)
    return result


def _unboxed(tokens: list[str]) -> list[str]:
    r"""Remove braces that enclose a whole statement, as those of \boxed do."""
    for at, (token, depth) in enumerate(zip(tokens, depths(tokens), strict=True)):
        starts = at == 0 or tokens[at - 1] in (*_BREAKS, "&", "\\\\")
        if token == "{" and depth == 0 and starts:
            end = closing(tokens, at)
            if len(split(tokens[at + 1 : end], _RELATIONS)) > 1:
                return _unboxed(tokens[:at] + tokens[at + 1 : end] + tokens[end + 1 :])
    return tokens


def _without_reason(row: list[str]) -> list[str]:
    cells = split(row, {"&"})
    if len(cells) < 3:
        return sum(cells, [])
    kept, rest = cells[0] + cells[1], cells[2:]
    while rest:
        cell = rest.pop(0)
        # A further `left & = right` is another statement; anything else is the reason.
        if cell and rest and rest[0][:1] and rest[0][0] in _RELATIONS:
            kept += [",", *cell, *rest.pop(0)]
        elif cell[:1] and cell[0] in _RELATIONS:
            kept += cell
    return kept


def _statements(row: list[str]) -> list[list[str]]:
    """Cut a row at wide spaces, commas and words, keeping a list of index values whole."""
    row = row[:-1] if row[-1:] in (["."], [":"]) else row
    marked = []
    for at, token in enumerate(row):
        text = word(token)
        before, after = row[at - 1] if at else ",", row[at + 1] if at + 1 < len(row) else ","
        spoken = text is not None and (
            _CONNECTIVE.fullmatch(text)
            or (before in _BREAKS and after in _BREAKS and at > 0)
            or (" " in text and not {before, after} & {*_RELATIONS, *_OPERATORS, "{", "_"})
        )
        marked.append(r"\text{,}" if spoken and before not in ("_", "^") else token)
    pieces: list[list[str]] = []
    for separator, piece in cut(marked, lambda token: token in _BREAKS or token == r"\text{,}"):
        listing = separator == "," and pieces and _is_restriction(pieces[-1])
        if listing and (not _RELATIONS & set(piece) or len(pieces[-1]) == 1):
            pieces[-1] += [",", *piece]
        elif pieces and separator == r"\quad" and _continues(pieces[-1], piece):
            pieces[-1] += piece
        else:
            pieces.append(piece)
    return pieces


def _continues(before: list[str], piece: list[str]) -> bool:
    """Whether a wide space is inside one statement, and not between two."""
    if not before or before[-1] in _RELATIONS:
        return True
    first = piece[0] if piece else ""
    return first in _RELATIONS or (first in _OPERATORS and not _RELATIONS & set(piece))


def _unbracketed(piece: list[str]) -> list[str]:
    if piece[:1] == ["("] and closing(piece, 0) == len(piece) - 1:
        inside = [token for token in piece[1:-1] if word(token) is None]
        if not inside or _is_restriction(inside):
            return inside
    return piece


def rows_of(tokens: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each row with its number. One with a bracket open runs on, and a matrix keeps its own."""
    line, braces = 1, 0
    row: list[str] = []
    for token, depth in zip(tokens, depths(tokens), strict=True):
        braces += token.startswith(r"\begin{") or token == "{"
        braces -= token.startswith(r"\end{") or token == "}"
        if token == "\\\\" and not braces:
            if not depth:
                yield line, row
                row = []
            line += 1
        elif token != "&" or braces or not depth:
            row.append(token)
    yield line, row


def read_display(tex: str) -> list[Chain]:
    tokens = _unboxed(_plain_relations(tokenise(tex)))
    rows = list(rows_of(tokens))
    if max(rows[-1][0], sum(token in _RELATIONS for token in tokens)) > MAX_STEPS:
        raise TooBig(f"it has more than {MAX_STEPS} rows or relations")
    chains: list[Chain] = []
    for line, row in rows:
        indented = row[:1] == ["&"] and (row[1:2] == [r"\quad"] or len(split(row, _RELATIONS)) == 1)
        for place, piece in enumerate(map(_unbracketed, _statements(_without_reason(row)))):
            if chains and _is_restriction(piece) and (place or row[:1] == [r"\text{for}"]):
                for restriction in restrictions(piece):
                    for chain in chains if restriction.kind == "range" else chains[-1:]:
                        chain.restrictions.append(restriction)
            elif piece:
                _extend(chains, piece, line, may_continue=place == 0, indented=indented)
    return chains


def _extend(
    chains: list[Chain], piece: list[str], line: int, *, may_continue: bool, indented: bool
) -> None:
    (_, first), *rest = cut(piece, _RELATIONS.__contains__)
    last = chains[-1].sides[-1] if chains else None
    # A row such as `-2 \sum e_i &= 0` starts with a sign, yet is a statement of its own.
    carries_on = first[:1] and (first[0] in _OPERATORS or indented) and (indented or not rest)
    if last and (not first or (may_continue and (last.unfinished or carries_on))):
        last.tokens += first
        last.lines += [line] * bool(first)
    else:
        chains.append(Chain([Side("", [line], first)]))
    chains[-1].sides += [Side(relation, [line], tokens) for relation, tokens in rest]
