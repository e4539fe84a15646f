"""The program that Gradescope runs: mark one submission, and write results.json."""

import argparse
import json
import os
from pathlib import Path
from typing import Any

from olscourse.homework.marking import sent_files
from olscourse.homework.marking.marks import check_master, mark_sender
from olscourse.homework.marking.master import load_master
from olscourse.homework.marking.running.sandbox import Sandbox
from olscourse.homework.selfchecks.samples import NO_ID
from olscourse.homework.selfchecks.sections import describe_section

ACCOUNT = "student"
MEMORY_MB = 512  # The default container has 768, and this program needs some too.


def results(root: Path, sandbox: Sandbox, visibility: str) -> dict[str, Any]:
    master = load_master(root / "source" / "master.ipynb")
    check_master(master, sandbox)
    marks, flags = mark_sender(master, sent_files.in_folder(root / "submission"), NO_ID, sandbox)
    if not marks:
        # Gradescope has no empty score, but the student sees this at once and can send again.
        return {
            "score": 0,
            "output": "\n".join(["NEEDS ATTENTION: no notebook was marked.", *flags]),
        }
    tests = []
    for name, score in marks.scores(master).items():
        verdict, words = marks.verdicts[name], describe_section(master.questions[name].section)[0]
        said = "Right." if verdict.right else verdict.message + (words and f"\nSee {words}.")
        tests.append(
            {
                "name": master.label(name),
                "score": score,
                "max_score": master.points[name],
                "output": f"{said}\n{verdict.remark}".strip(),
            }
        )
    if flags:  # They tell what is right, so they are shown no sooner than the marks.
        tests.append({"name": "Notes", "score": 0, "max_score": 0, "output": "\n".join(flags)})
    tests = [test | {"output_format": "text", "visibility": visibility} for test in tests]
    return {"tests": tests, "output": f"STUDENT_ID: {marks.sample_id}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--same-account", action="store_true", help="for trying the zip by hand")
    parser.add_argument("visibility", help="when students see their marks, in Gradescope's words")
    options = parser.parse_args()
    user = None if options.same_account else ACCOUNT
    # The container gives no namespaces, so another account keeps the submission from these.
    for private in ("source", "results"):
        os.chmod(private, 0o700)
    sandbox = Sandbox(memory_mb=MEMORY_MB, confined=False, user=user)
    report = results(Path.cwd(), sandbox, options.visibility)
    Path("results/results.json").write_text(json.dumps(report | {"output_format": "text"}))


if __name__ == "__main__":
    main()
