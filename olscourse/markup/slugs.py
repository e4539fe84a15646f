"""The name by which a link reaches a heading on the site."""

import re


def site_slug(heading: str) -> str:
    """MyST's name for a heading, from the heading or from JupyterLab's name for it."""
    return re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-"))
