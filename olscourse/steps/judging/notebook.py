"""Go through a notebook's displays, keeping track of the declarations in force."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...markup.find_math import pieces
from ..errors import StepError
from ..evaluating.scope import Scope
from .counterexamples import Search
from .declarations import Marks, assign, declare, mark, standard, statements
from .judge import Judge, Step, explain, unreadable

_DECLARATION = re.compile(r"(?is)\s*steps\s*:\s*(?:(?P<reach>onward|next)\s*:)?(?P<text>.*)")
_EXERCISE = re.compile(r"\s*(?:<!--.*?-->\s*)*\*\*Exercise", re.S)
# How far a declaration holds, the widest first.
_REACHES = ("onward", "cell", "next")


@dataclass(frozen=True)
class Checked:
    """A display, or a faulty comment, with its place and all that is needed to check it again."""

    cell: int
    cell_line: int
    tex: str
    steps: list[Step]
    scope: Scope | None = None
    marks: Marks = field(default_factory=Marks)
    start: int = 0  # in the cell's text
    declarations: tuple[str, ...] = ()  # those that make up the scope, as `check` takes them


def pages_in(folder: Path) -> list[Path]:
    return sorted([*folder.glob("*.ipynb"), *folder.glob("*.md")])


def markdown_cells(path: Path) -> list[str]:
    """The text of each cell, which is empty for those that are not Markdown. A page is one cell."""
    try:
        if path.suffix == ".md":
            return [path.read_text(encoding="utf-8")]
        cells = json.loads(path.read_bytes())["cells"]
        return ["".join(c["source"]) if c["cell_type"] == "markdown" else "" for c in cells]
    except OSError as error:
        raise StepError(f"cannot open {path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError):
        raise StepError(f"{path} is not a Jupyter notebook") from None


def check_cells(cells: Sequence[str], search: Search | None = None) -> Iterator[Checked]:
    """Judge each display, under the declarations and definitions that come before it."""
    search = search or Search()
    scopes = {"onward": standard()}
    declarations: dict[Scope, tuple[str, ...]] = {scopes["onward"]: ()}

    def change(reach: str, text: str, how: Callable[..., Scope], *arguments: object) -> None:
        # Scopes that were one object stay so, and share what has been computed in them.
        reached = {each: scopes[each] for each in _REACHES[_REACHES.index(reach) :]}
        after = {scope: how(scope, *arguments) for scope in set(reached.values())}
        declarations.update({new: (*declarations[old], text) for old, new in after.items()})
        scopes.update({each: after[scope] for each, scope in reached.items()})

    for cell, text in enumerate(cells, 1):
        scopes["next"] = scopes["cell"] = scopes["onward"]
        marks, awaiting_display = Marks(), None
        for piece in pieces(text):
            line = text.count("\n", 0, piece.start) + 1
            if piece.kind == "bad_display":
                yield _problem(cell, line, piece.text, "write a display between a pair of $$")
            elif piece.kind == "display":
                scope = scopes["next"]
                judge = Judge(search, scope, marks)
                steps = judge.display(tex := piece.inside)
                yield Checked(
                    cell, line, tex, steps, scope, marks, piece.start, declarations[scope]
                )
                for definition, said in zip(judge.definitions, judge.as_declarations, strict=True):
                    change("cell" if _EXERCISE.match(text) else "onward", said, assign, *definition)
                scopes["next"] = scopes["cell"]
                marks, awaiting_display = Marks(), None
            elif piece.kind == "comment" and (declaration := _DECLARATION.match(piece.inside)):
                reach = (declaration["reach"] or "cell").lower()
                try:
                    for statement in statements(declaration["text"]):
                        if not (marked := mark(marks, statement)):
                            change(reach, statement, declare, statement)
                        if marked or reach == "next":
                            awaiting_display = line
                except (StepError, RecursionError) as error:
                    yield _problem(cell, line, piece.text, explain(error))
        if awaiting_display:
            why = "`skip`, `false` or `next:` has no display after it"
            yield _problem(cell, awaiting_display, "", why)


def _problem(cell: int, line: int, text: str, why: str) -> Checked:
    return Checked(cell, line, text, [unreadable(text, why)])


def check_notebook(path: Path) -> list[Checked]:
    return list(check_cells(markdown_cells(path)))
