"""A notebook's displays, each with the declarations in force."""

from collections.abc import Iterator, Sequence
from typing import Any

from olscourse.steps.judging.counterexamples import Search
from olscourse.steps.judging.notebook import Checked, check_cells


class _Unquestioning(Search):
    """Finds no counterexample, so that a pass over a notebook only notes its definitions."""

    def counterexample(self, *_: Any, **__: Any) -> None:
        return None


def displays_in(cells: Sequence[str]) -> Iterator[Checked]:
    return (each for each in check_cells(cells, _Unquestioning()) if each.scope)
