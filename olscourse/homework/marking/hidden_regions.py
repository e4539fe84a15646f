"""Solutions and hidden tests: the regions between nbgrader's BEGIN and END lines.

The lines are read strictly, because a misspelt one would publish a solution.
"""

import difflib
import re
import textwrap
from collections.abc import Callable

from olscourse.homework.selfchecks.errors import HomeworkError

SOLUTION, HIDDEN = "SOLUTION", "HIDDEN TESTS"
REGION_OF = {"answer": SOLUTION, "written": SOLUTION, "test": HIDDEN}
SPELLINGS = [
    f"{end} {region}" for end in ("BEGIN", "END") for region in (SOLUTION, HIDDEN, "MARK SCHEME")
]
MARKER = re.compile(rf"[ \t]*(?:###|<!--) (BEGIN|END) ({SOLUTION}|{HIDDEN})(?: -->)?[ \t]*")
REGION = re.compile(
    rf"^([ \t]*)(?:###|<!--) BEGIN ({SOLUTION}|{HIDDEN})[^\n]*\n(.*?)^[^\n]*END \2[^\n]*\n?",
    re.MULTILINE | re.DOTALL,
)


def validate(source: str, role: str) -> None:
    """Refuse a marker that is misspelt, unbalanced, missing or in the wrong kind of cell."""
    found = []
    for line in source.split("\n"):
        if marker := MARKER.fullmatch(line):
            found.append(f"{marker[1]} {marker[2]}")
        elif _resembles_marker(line):
            raise HomeworkError(
                f"{line.strip()!r} looks like a misspelt marker. Write ### BEGIN {SOLUTION} or "
                f"### BEGIN {HIDDEN}, and the same with END, each alone on its line."
            )
    region = REGION_OF.get(role)
    if region is None and found:
        raise HomeworkError(f"{found[0]} is out of place: this is no solution and no hidden test.")
    if region and found != [f"BEGIN {region}", f"END {region}"] * max(1, len(found) // 2):
        raise HomeworkError(
            f"unbalanced markers. This cell needs BEGIN {region} and then END {region}, but has "
            f"{', '.join(found) or 'none. Is this a hand-out, and not its master?'}"
        )


def _resembles_marker(line: str) -> bool:
    words = " ".join(re.findall("[A-Z]+", line.upper()))
    return any(spelling in line for spelling in SPELLINGS) or (
        line.lstrip().startswith(("#", "<!--", "=", "%"))
        and not words.startswith("THE ")
        and bool(difflib.get_close_matches(words, SPELLINGS, cutoff=0.85))
    )


def inside(source: str) -> str:
    """The contents of a cell's marked regions."""
    return "\n".join(textwrap.dedent(region[3]) for region in REGION.finditer(source))


def replace(source: str, stub: Callable[[str], str]) -> str:
    """Put `stub(contents)`, indented alike, in place of each marked region."""
    return REGION.sub(
        lambda region: textwrap.indent(stub(textwrap.dedent(region[3])), region[1]), source
    ).rstrip()
