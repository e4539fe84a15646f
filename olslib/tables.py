"""Tables in text and in HTML, with numbers that print alike on every machine."""

from html import escape
from math import isfinite
from pathlib import Path
from types import SimpleNamespace

HTML = Path(__file__).with_name("table.html").read_text("utf-8").strip()
BAR = "\N{COMBINING MACRON}"  # the bar of x̄, which takes no room


def significant(value: float, digits: int = 6) -> str:
    value = float(f"{value:.11g}")  # so that noise does not decide a tie
    if not isfinite(value):
        return "undefined"
    if 10 ** (digits - 1) <= abs(value) < 1e11:
        return f"{value:.0f}"
    return f"{value:#.{digits}g}".removesuffix(".") if value else "0"


def fixed(value: float, places: int) -> str:
    return f"{round(value, 10):z.{places}f}" if abs(value) < 1e6 else significant(value, 3)


class Table(SimpleNamespace):
    def __init__(self, title: str, rows: list, notes: list[str], **results: object) -> None:
        super().__init__(title=title, rows=rows, notes=notes, **results)  # rows[0] is the header

    def __repr__(self) -> str:
        columns = []
        for j, cells in enumerate(zip(*self.rows, strict=True)):
            width = max(len(cell) - cell.count(BAR) for cell in cells)
            pad = str.rjust if j else str.ljust
            columns.append([pad(cell, width + cell.count(BAR)) for cell in cells])
        head, *body = ["  ".join(row) for row in zip(*columns, strict=True)]
        rule = "-" * (len(head) - head.count(BAR))
        return "\n".join(map(str.rstrip, [self.title, head, rule, *body, rule, *self.notes]))

    def _repr_html_(self) -> str:
        cells = [[_cell(text, i, j) for j, text in enumerate(r)] for i, r in enumerate(self.rows)]
        head, *body = [f"<tr>{''.join(row)}</tr>" for row in cells]
        title, notes = _as_typed(self.title), "<br>".join(map(_as_typed, self.notes))
        return HTML.format(title=title, head=head, body="\n".join(body), notes=notes)


def _cell(text: str, row: int, column: int) -> str:
    tag = "td" if row and column else "th"
    scope = "" if tag == "td" else f' scope="{"row" if row else "col"}"'
    style = f"text-align:{'right' if column else 'left'};padding:0.2em 0.6em;white-space:nowrap"
    return f'<{tag}{scope} style="{style}">{_as_typed(text)}</{tag}>' if text else "<td></td>"


def _as_typed(text: str) -> str:
    # A tag around each dollar and backslash stops Jupyter from reading a pair of them as math.
    return escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
