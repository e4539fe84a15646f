"""Write the zip that Gradescope takes as an autograder."""

import zipfile
from pathlib import Path

from olscourse.homework.marking.gradescope import ACCOUNT
from olscourse.homework.marking.running import installation

SETUP = f"""\
#!/usr/bin/env bash
set -euo pipefail
cd /autograder
# The image's own Python is too old.
python3 -m pip install uv==0.14.0
UV_PYTHON_INSTALL_DIR=/opt/python python3 -m uv venv --python {installation.PYTHON} venv
python3 -m uv pip install --python venv --compile-bytecode -r source/requirements.txt
cp -r source/packages/* venv/lib/python{installation.PYTHON}/site-packages/
venv/bin/python -m compileall -q venv/lib/python{installation.PYTHON}/site-packages/ols*
useradd {ACCOUNT}
"""
RUN = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
exec venv/bin/python -m olscourse.homework.marking.gradescope {visibility} "$@"
"""


def write_autograder(master: Path, out: Path, checks: bool) -> Path:
    """Zip the master with this copy of the package, so that it marks as `grade` does here."""
    # Marks that are shown at once are a self-check.
    run = RUN.format(visibility="visible" if checks else "after_published")
    scripts = {"setup.sh": SETUP.encode(), "run_autograder": run.encode()}
    files = installation.files() | scripts | {"master.ipynb": master.read_bytes()}
    target = out / f"{master.stem}-autograder.zip"
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            # The scripts must run, and the submission's account must be able to import the package.
            entry.external_attr = 0o100755 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return target
