"""Fill in the dots of a sum, a product, a list or a written-out matrix."""

from collections.abc import Sequence

from ..errors import StepError
from ..reading.tree import DOTS, Node, is_index, letter_of, node, number, symbol, symbols_in
from .data_set import DataSet

_RUNNING = node("running index")
_DOTTED_TERMS = (DOTS, node("negative", DOTS))
_NO_PATTERN = "cannot tell what the dots stand for: only one index may change across them"


def _template(before: Node, after: Node, ends: set[tuple[Node, Node]]) -> Node:
    """What two terms have in common. The pairs of subtrees in which they differ go in `ends`."""
    if before is after:
        return before
    alike = before.kind == after.kind and len(before.args) == len(after.args)
    pairs = list(zip(before.args, after.args, strict=False))
    if not alike or not all(isinstance(a, Node) or a == b for a, b in pairs):
        ends.add((before, after))
        return _RUNNING
    return node(before.kind, *(_template(a, b, ends) if a != b else a for a, b in pairs))


def _at(template: Node, index: Node) -> Node:
    return template.rewrite(lambda tree: index if tree is _RUNNING else tree)


def as_series(tree: Node) -> Node:
    """x_1 + x_2 + ... + x_n as a sum over i. Any other dots are left for `fill`."""
    terms = tree.args if tree.kind == "add" else ()
    at = next((at for at in range(1, len(terms) - 1) if terms[at] in _DOTTED_TERMS), None)
    if at is None:
        return tree
    ends: set[tuple[Node, Node]] = set()
    template = _template(terms[at - 1], terms[at + 1], ends)
    first, last = ends.pop() if len(ends) == 1 else (DOTS, DOTS)
    if first.kind != "number" or letter_of(last) not in ("n", "N"):
        return tree
    head = list(terms[: at - 1])
    while head and head[-1] is _at(template, number(first.args[0] - 1)):
        head, first = head[:-1], number(first.args[0] - 1)
    index = "j" if symbol("i") in template.walk() else "i"
    series = node("series", _at(template, symbol(index)), "sum", (index,), first, last)
    kept = (*head, series, *terms[at + 2 :])
    return as_series(node("add", *kept)) if kept[1:] else series


def _between(data: DataSet, before: Node, after: Node) -> list[Node] | None:
    ends: set[tuple[Node, Node]] = set()
    template = _template(before, after, ends)
    if not ends:
        return None
    first, last = ends.pop()
    if ends or any(len(s.args) > 1 or is_index(s) for s in symbols_in(node("", first, last))):
        raise StepError(_NO_PATTERN)
    indices = range(data.integer(first), data.integer(last) + 1)
    data.budget.spend(len(indices) * sum(1 for _ in template.walk()))
    return [_at(template, number(index)) for index in indices]


def fill(data: DataSet, items: Sequence[Node], length: int | None = None) -> list[Node]:
    """The items in full. Dots between equal items repeat them up to `length`, or else n."""
    if DOTS not in items:
        return list(items)
    at = items.index(DOTS)
    if at in (0, len(items) - 1) or DOTS in items[at + 1 :]:
        raise StepError("dots need a term on each side")
    head, tail = list(items[: at - 1]), list(items[at + 2 :])
    middle = _between(data, items[at - 1], items[at + 1])
    if middle is None:
        middle = [items[at - 1]] * ((length or data.size("n")) - len(head) - len(tail))
    return head + middle + tail


def fill_matrix(data: DataSet, rows: Sequence[Node]) -> list[list[Node]]:
    zero = number(0)
    if not any(DOTS in row.args for row in rows):
        return [list(row.args) for row in rows]
    cells = [(i, j, cell) for i, row in enumerate(rows) for j, cell in enumerate(row.args)]
    if len(rows) == len(rows[0].args) and all(i == j or c in (zero, DOTS) for i, j, c in cells):
        diagonal = fill(data, [cell for i, j, cell in cells if i == j])
        span = range(len(diagonal))
        data.budget.spend(len(span) ** 2)
        return [[diagonal[i] if i == j else zero for j in span] for i in span]
    written = [row for row in rows if not set(row.args) <= {DOTS, zero} or DOTS not in row.args]
    varied = [fill(data, row.args) for row in written if len(set(row.args) - {DOTS}) > 1]
    width = len(varied[0]) if varied else None
    full = [node("row", *fill(data, r.args, width)) if r in written else DOTS for r in rows]
    return [list(row.args) for row in fill(data, full)]
