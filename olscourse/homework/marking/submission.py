"""Read a student's notebook: its cells and its ID."""

import io
import json
import re
from dataclasses import dataclass, field
from typing import Any

from olscourse.homework.marking.sent_files import SentFile, in_archive
from olscourse.homework.selfchecks.errors import HomeworkError
from olscourse.homework.selfchecks.samples import NO_ID, normalise_id

ID_LINE = re.compile(
    r"""^([ \t]*)STUDENT_ID[ \t]*(?::[ \t]*\w+[ \t]*)?=(?!=)[ \t]*"""
    r"""(?:(?:str\()?[rfu]?(["']{1,3})(?P<quoted>[^"'\n]*)\2\)?|(?P<bare>[\w.@-]+\b(?!\())|.*)""",
    re.MULTILINE,
)
TICK = re.compile(r"✓ (\w+): right")
MAX_CELLS = 1000
MAX_ID = 100
MAX_PRINTED = 3000
PASTED, RARER = ("image/png", "image/jpeg"), ("image/gif", "image/webp")

Pictures = tuple[tuple[str, str], ...]  # Each one's type and base64.


@dataclass(frozen=True)
class Cell:
    is_code: bool
    source: str
    ids: tuple[str, ...]  # Jupyter's and nbgrader's.
    pictures: Pictures  # Pasted, as PNG or JPEG.
    ticked: tuple[str, ...] = ()  # The parts that a self-check called right, in the saved output.
    other_pictures: Pictures = field(default=(), repr=False)  # Of other kinds, or in the output.
    printed: str = field(default="", repr=False)

    @property
    def is_prose(self) -> bool:
        """Whether it is Markdown, or code that is nothing but comments."""
        return not (self.is_code and re.search(r"(?m)^[ \t]*[^#\s]", self.source))


def read(file: SentFile, unzip: bool = True) -> list[Cell]:
    """The cells of a notebook under any name, or of the one notebook in a student's own zip."""
    data = file.read()
    if unzip and data.startswith(b"PK\x03\x04"):
        inside = [f for f in in_archive(io.BytesIO(data), "it") if f.name.endswith(".ipynb")]
        if len(inside) != 1:
            raise HomeworkError(f"it is an archive with {len(inside)} notebooks in it")
        return read(inside[0], unzip=False)
    try:
        cells = [_cell(raw) for raw in json.loads(data)["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise HomeworkError("it is not a Jupyter notebook, or is damaged") from None
    if len(cells) > MAX_CELLS:
        raise HomeworkError(f"it has more than {MAX_CELLS:,} cells")
    return cells


def _cell(raw: dict[str, Any]) -> Cell:
    grade_id = ((raw.get("metadata") or {}).get("nbgrader") or {}).get("grade_id")
    source = "".join(raw.get("source") or "").replace("\r\n", "\n")
    attached = list((raw.get("attachments") or {}).values())
    saved = [out for out in raw.get("outputs") or [] if isinstance(out, dict)]
    outputs = [out.get("data") or {} for out in saved]
    printed = "".join("".join(out.get("text") or "") for out in saved)
    return Cell(
        is_code=raw.get("cell_type") == "code",
        source=source.encode(errors="replace").decode(),
        ids=tuple(str(name) for name in (raw.get("id"), grade_id) if name),
        pictures=_pictures(attached, PASTED),
        ticked=tuple(TICK.findall(str(raw.get("outputs")))),
        other_pictures=_pictures(attached, RARER) + _pictures(outputs, PASTED + RARER),
        printed=printed[:MAX_PRINTED].rstrip(),
    )


def _pictures(bundles: list[dict[str, Any]], kinds: tuple[str, ...]) -> Pictures:
    found = (each for bundle in bundles for each in bundle.items())
    return tuple((kind, "".join(data)) for kind, data in found if kind in kinds)


def student_id(cells: list[Cell]) -> str | None:
    """The last ID that was filled in; the placeholder if none was; None if the line is gone."""
    found = [
        (line["quoted"] or line["bare"] or "").strip()[:MAX_ID]
        for cell in cells
        for line in ID_LINE.finditer(cell.source)
        if line["quoted"] is not None or line["bare"]
    ]
    filled = [text for text in found if normalise_id(text) not in (NO_ID, "")]
    return (filled or found or [None])[-1]
