"""Name a section of the book, and link to it, in feedback."""

import re

from olscourse.markup.slugs import site_slug

SECTION = re.compile(r"(?:\d\d|[A-Z])-[\w-]+(?:\.html)?(?:#.+)?$")


def section_address(section: str, book_url: str | None) -> str:
    """`13-inference#The F test` with the page's address on the site, if there is one."""
    if not book_url or not section:
        return section
    page, mark, heading = section.partition("#")
    return f"{book_url.rstrip('/')}/chapters/{page}.html{mark}{heading}"


def describe_section(section: str) -> tuple[str, str]:
    """A section's name in words, and its address if it has one. Both are empty for no section."""
    if not section:
        return "", ""
    page, mark, heading = section.partition("#")
    number, slug = page.rpartition("/")[2].partition("-")[0], site_slug(heading)
    words = f"chapter {int(number)}" if number.isdigit() else f"appendix {number}"
    if heading:
        words += f', "{slug.replace("-", " ").capitalize() if heading == slug else heading}"'
    return words, f"{page}{mark}{slug}" if "://" in page else ""
