"""Read a CSV file as a spreadsheet saved it, and write it back in the same form."""

import codecs
import csv
import hashlib
import io
import itertools
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bs4 import UnicodeDammit

from olscourse.homework.selfchecks.errors import HomeworkError

# Excel's plain CSV is Windows-1252 in the West. Latin-1 takes any bytes, and gives them back.
ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
MAX_SHEET_MB = 20
MAX_TITLE_ROWS = 30
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(E[+-]\d\d)?")
SHORTENED = r"\d([.,]\d+)?E\+\d+"  # A long ID, as a spreadsheet saves it.
FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=\s*[=+\-@])")


@dataclass(eq=False)
class Row:
    """A row's cells, by title. A column that the sheet lacks is empty, and stays so."""

    sheet: "Sheet"
    cells: list[str]

    def at(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""

    def __getitem__(self, title: str) -> str:
        return "".join(map(self.at, self.sheet.columns(title)))

    def __setitem__(self, title: str, text: str) -> None:
        for column in self.sheet.columns(title):
            self.cells += [""] * (column + 1 - len(self.cells))
            self.cells[column] = text


@dataclass
class Sheet:
    rows: list[list[str]]
    header_at: int = 0
    separator: str = ","
    newline: str = "\r\n"
    encoding: str = "utf-8"
    byte_order_mark: bytes = codecs.BOM_UTF8  # Without it, Excel does not read UTF-8.

    @property
    def header(self) -> list[str]:
        return self.rows[self.header_at]

    @cached_property
    def records(self) -> list[Row]:
        """The rows below the header that hold anything. Changing one changes the sheet."""
        return [Row(self, row) for row in self.rows[self.header_at + 1 :] if "".join(row).strip()]

    @cached_property
    def titles(self) -> dict[str, int]:
        """The first column with each title. Add to it to know a column by another title too."""
        exact = {title: at for at, title in reversed(list(enumerate(self.header)))}
        return {normalise_title(title): at for title, at in exact.items()} | exact

    def columns(self, *titles: str) -> list[int]:
        """Where these titles are, leaving out those that the sheet lacks."""
        keys = (title if title in self.titles else normalise_title(title) for title in titles)
        return [self.titles[key] for key in keys if key in self.titles]

    def write(self, path: Path) -> None:
        """Write all or nothing, so that an interruption leaves the old file whole."""
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, lineterminator=self.newline).writerows(self.rows)
        partial = path.with_name(f".{path.name}.partial")
        try:
            partial.write_bytes(self.byte_order_mark + text.getvalue().encode(self.encoding))
        except UnicodeEncodeError as error:
            letters = error.object[error.start : error.end]
            raise HomeworkError(
                f'{path} cannot hold {letters!r}. Save it as "CSV UTF-8".'
            ) from None
        partial.replace(path)

    def regenerate(self, path: Path, *outdated: Path) -> list[str]:
        """Replace an earlier run's sheets, keeping any that was edited. Returns notes."""
        notes = []
        for old in filter(Path.exists, [path, *outdated]):
            if not _checksum_file(old).exists() or _checksum_file(old).read_bytes() != _sha(old):
                names = (old.with_stem(f"{old.stem}-edited-{n}") for n in itertools.count(1))
                kept = old.rename(next(name for name in names if not name.exists()))
                notes.append(
                    f"You had edited {old.name}. That copy is now {kept.name}, and its changes are "
                    "not in the totals: type them in written.csv, under adjustment."
                )
            elif old != path:
                old.unlink()
        self.write(path)
        _checksum_file(path).write_bytes(_sha(path))
        return notes


def _checksum_file(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")


def _sha(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def read_sheet(path: Path, fits: Callable[[Sheet], object], expected: str) -> Sheet:
    """Try each separator, and each row near the top as the header. Take the widest that `fits`."""
    if path.stat().st_size > MAX_SHEET_MB * 1e6:
        raise HomeworkError(f"{path} is larger than {MAX_SHEET_MB} MB.")
    if not (data := path.read_bytes()).strip():
        raise HomeworkError(f"{path} is empty.")
    decoded = UnicodeDammit(data, user_encodings=ENCODINGS)
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    form = ("\r\n" if "\r\n" in text else "\n", encoding, data.removesuffix(decoded.markup))
    readings: list[Sheet] = []
    for separator in ",;\t|":
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
        except csv.Error:
            continue
        filled = [at for at, row in enumerate(rows) if "".join(row).strip()]
        tried = (Sheet(rows, at, separator, *form) for at in filled[:MAX_TITLE_ROWS])
        readings += itertools.islice(filter(fits, tried), 1)
    if not readings:
        raise HomeworkError(
            f'{path} has no header row with {expected}. Save a workbook as "CSV UTF-8".'
        )
    sheet = max(readings, key=lambda reading: len(reading.header))
    # Read again strictly: an unclosed quotation mark would draw other rows into one cell.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=sheet.separator, strict=True)
    ends = [0]
    try:
        ends.extend(reader.line_num for _ in reader)
    except csv.Error:
        raise HomeworkError(
            f"{path}, line {ends[-1] + 1}: a cell starts with a quotation mark, but does not end "
            "with one."
        ) from None
    return sheet


def normalise_title(title: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", title)).casefold()


def parse_mark(text: str) -> float | None:
    """A mark, with a decimal point or comma. Marks do not run to thousands."""
    text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else None


def as_cell(value: str | float | None) -> str:
    """A mark to two places, or text with an apostrophe wherever it could pass for a formula."""
    if isinstance(value, str):
        return FORMULA_START.sub(r"\1'", value.encode(errors="replace").decode())
    return "" if value is None else f"{round(value, 2):g}"
