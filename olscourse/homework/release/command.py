"""Write the students' copies of problem sets, with no solution, hidden test or output."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import nbformat

from olscourse.homework.marking.master import load_master
from olscourse.homework.release.audit import audit, try_out
from olscourse.homework.release.autograder import write_autograder
from olscourse.homework.release.handout import handout
from olscourse.homework.selfchecks.errors import HomeworkError
from olscourse.markup.addresses import find_addresses


def release(
    master: Path,
    out: Path,
    *,
    install_from: str | None = None,
    book_url: str | None = None,
    for_nbgrader: bool = False,
    checks: bool = True,
    run_solutions: bool = False,
) -> Path:
    """Write one master's hand-out into `out`, and return its path."""
    target = out / master.name
    if target.exists() and (
        target.resolve() == master.resolve()
        or (not for_nbgrader and b"BEGIN HIDDEN TESTS" in target.read_bytes())
    ):
        raise HomeworkError(f"{target} is a master, and would be lost. Choose another --out.")
    loaded = load_master(master)
    audit(loaded)
    notebook = handout(loaded, install_from, book_url, blank=not for_nbgrader, checks=checks)
    if run_solutions:
        try_out(loaded, None if for_nbgrader else notebook)
    out.mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.from_dict(notebook), target)
    return target


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="olscourse release", description=__doc__)
    parser.add_argument("masters", nargs="+", type=Path, metavar="MASTER")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR")
    parser.add_argument(
        "--install-from",
        metavar="ADDRESS",
        help="a wheel's or repository's address, for students who lack the package "
        "(default: the site's or the repository's, as in _config.yml)",
    )
    parser.add_argument("--book-url", metavar="ADDRESS", help="the site that feedback links to")
    parser.add_argument(
        "--no-checks",
        action="store_true",
        help="leave out the key and the self-checks, as for work that counts for credit",
    )
    parser.add_argument(
        "--gradescope",
        action="store_true",
        help="also write an autograder zip, which holds the master and is not for students",
    )
    parser.add_argument(
        "--nbgrader",
        action="store_true",
        help="write masters with self-checks, for nbgrader's source folder, in place of copies",
    )
    options = parser.parse_args(argv)
    if options.install_from and not ("/" in options.install_from or ".whl" in options.install_from):
        parser.error("--install-from takes an address. The package is on no public index.")
    if (options.install_from or "").endswith("olslib.whl"):
        parser.error("pip needs the wheel's full name. Copy its link from 'Getting started'.")
    try:
        for master in options.masters:
            addresses = find_addresses(master.resolve().parent.parent)
            install_from = options.install_from or addresses.install_from
            copy = release(
                master,
                options.out,
                install_from=install_from,
                book_url=options.book_url or addresses.site,
                for_nbgrader=options.nbgrader,
                checks=not options.no_checks,
                run_solutions=True,
            )
            print(
                f"{copy}: installs from {install_from or 'a wheel beside it (no address is set)'}"
            )
            if options.gradescope:
                autograder = write_autograder(master, options.out, not options.no_checks)
                print(f"{autograder}: for Gradescope, not for students")
    except (ValueError, OSError) as error:
        print(f"olscourse release: {error}", file=sys.stderr)
        return 1
    return 0
