"""Cut Markdown into math, code, comments and prose. A dollar sign in code is not math."""

import re
from collections.abc import Iterator
from typing import NamedTuple

TAG = re.compile(r"\\tag\{([^{}]*)\}")
TEXT = re.compile(r"\\text\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
# Each outer group is named for a kind of piece. Of two that start together, the first wins.
_PIECE = re.compile(
    r"""
      (?P<code> ^[ \t]* (?P<fence>```+|~~~+) (?!\{?math) .*? ^[ \t]* (?P=fence) | `[^`\n]+` )
    | (?P<comment> <!-- .*? --> )
    | (?P<prose> \\\$ )
    | (?P<display> \$\$ .+? \$\$
        | \\begin\{ (?P<name>(?:align|equation|gather)\*?) \} .*? \\end\{ (?P=name) \} )
    | (?P<bad_display> \$\$ | ^[ \t]* \\\[ | ```\{?math )
    # A price must not swallow a later paragraph, comment, code, display or price.
    | (?P<inline> \$ (?!\d[^$]*\s\$) (?: \\. | (?!\n[ \t]*\n|<!--) [^$`\\] )+ \$ (?![$\d]) )
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)


class Piece(NamedTuple):
    """`kind` is "prose", "code", "comment", "inline", "display" or "bad_display".

    A bad display is an unclosed `$$`, or the opening of a display written in another way.
    """

    kind: str
    text: str
    start: int

    @property
    def inside(self) -> str:
        """The TeX of math, or the words of a comment, without the delimiters."""
        if self.kind == "comment":
            return self.text.removeprefix("<!--").removesuffix("-->")
        dollars = {"display": "$$", "inline": "$"}.get(self.kind, "")
        return self.text.removeprefix(dollars).removesuffix(dollars)


def pieces(markdown: str) -> Iterator[Piece]:
    """The whole text, in order."""
    done = 0
    for found in _PIECE.finditer(markdown):
        if done < found.start():
            yield Piece("prose", markdown[done : found.start()], done)
        yield Piece(str(found.lastgroup), found[0], found.start())
        done = found.end()
    if done < len(markdown):
        yield Piece("prose", markdown[done:], done)
