"""Run one submission in IPython. A program of its own, started inside the confinement.

It reads a job on standard input. It prints a line before each step, so that a step that hangs or
crashes can be left out of another run, and last the answers that it saw. It knows no right answers.
"""

import ast
import json
import linecache
import os
import random
import re
import sys
from typing import Any, TextIO

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from olscourse.homework import Homework
from olscourse.homework.selfchecks import answers, python_slips

# Errors that may be this machine's fault and not the student's.
ENVIRONMENT_ERRORS = (ImportError, OSError)
UNFINISHED = "a crash or a time limit. Is there an endless loop?"


class Shell(InteractiveShell):
    """Gives the notebook its magics and shell lines, but no figures and no way to wipe the data."""

    def _ignore(self, *arguments: Any, **options: Any) -> Any:
        return None, "agg"

    ask_exit = enable_gui = enable_matplotlib = reset = _ignore


def seed_randomness() -> None:
    """Make draws repeat from run to run, those of `default_rng()` with no seed too."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002 (students use this generator too)
    np.random.bit_generator.randbits = random.Random(0).getrandbits  # type: ignore[attr-defined]


class SubmissionRun:
    def __init__(self, job: dict[str, Any], channel: TextIO) -> None:
        self.job, self.channel = job, channel
        self.shell = Shell.instance(config=Config(HistoryManager={"enabled": False}))
        self.variables = self.shell.user_ns
        self.data: dict[str, Any] = {}
        self.step = ("", "")
        self.versions: dict[str, list[answers.Answer]] = {name: [] for name in job["parts"]}
        self.above_check = dict.fromkeys(job["parts"], 0)  # How many of those versions.
        self.errors: dict[str, str] = {}
        self.troubles: dict[str, None] = {}

    def finish(self) -> None:
        """Run the master's set-up, then the notebook from the top, and send what it answered."""
        seed_randomness()
        sys.path.append(os.getcwd())  # for a module that the notebook writes
        for source in self.job["given"]:
            exec(source, self.variables)
        self.data = {
            name: value.copy()
            for name, value in self.variables.items()
            if isinstance(value, np.ndarray) and value.dtype != object
        }
        Homework.check = lambda _, name: self._check(name)  # type: ignore[method-assign, assignment]

        # A moved cell may need a name from below it, so it waits for another turn.
        waiting = [at for at in range(len(self.job["cells"])) if not self._run_cell(at)]
        above_check = dict(self.above_check)  # A check that is run out of turn does not count.
        while waiting != (left := [at for at in waiting if not self._run_cell(at)]):
            waiting = left
            self.troubles["a cell needs a name from below it, and was run again last"] = None
        # A function may call a helper that is defined, or mended, below it.
        for name, versions in self.versions.items():
            if all("problem" in version for version in versions):
                self._record(name)
        at_end = {name: self._collect(name) for name in self.versions}
        ranked = {name: self._ranked(name, count) for name, count in above_check.items()}
        self._send({"answers": ranked, "at_end": at_end, "troubles": list(self.troubles)})

    def _ranked(self, name: str, above_check: int) -> list[answers.Answer]:
        """The versions, led by the last above the check or, failing that, by the first of all."""
        versions = self.versions[name]
        if not versions and name in self.errors:
            return [{"problem": f"{answers.STOPPED} {self.errors[name]}"}]
        ranked = [*reversed(versions[:above_check]), *versions]
        return list({repr(version): version for version in ranked}.values())

    def _send(self, message: Any) -> None:
        print(json.dumps(message), file=self.channel, flush=True)

    def _begin(self, what: str, where: str) -> bool:
        """Announce a step. False if it ended an earlier run, and must be left out."""
        self._send([what, where])
        return [what, where] not in self.job["left_out"]

    def _run_cell(self, at: int) -> bool:
        """Run each statement, even after one has failed. False if one lacked a name."""
        source, filename = self.job["cells"][at], f"cell {at}"
        mentioned = [name for name in self.versions if re.search(rf"\b{name}\b", source)]
        try:
            python = self.shell.transform_cell(source)
            statements = ast.parse(python, filename).body
        except Exception as error:
            self._note(error, mentioned)
            return True
        # So that feedback can quote the line at which a function stopped.
        linecache.cache[filename] = (len(python), None, python.splitlines(True), filename)
        complete = True
        for number, statement in enumerate(statements):
            self.step = ("a cell", f"{filename}, statement {number}")
            assigned = [name for name in mentioned if _assigns(statement, name)]
            if not self._begin(*self.step):
                self.errors |= dict.fromkeys(assigned, UNFINISHED)
                continue
            try:
                exec(compile(ast.Module([statement], []), filename, "exec"), self.variables)
            except MemoryError:
                raise  # What it took is still held, so the notebook must start again without it.
            except BaseException as error:
                self._note(error, assigned)
                complete &= not isinstance(error, NameError)
                if complete and statement is not statements[-1]:  # Jupyter would have stopped.
                    self.troubles[f"a cell was run on after {type(error).__name__}"] = None
        for name in mentioned:
            self._record(name)
        return complete

    def _note(self, error: BaseException, parts: list[str]) -> None:
        said = f"{type(error).__name__}: {error}"[:200]
        self.errors |= dict.fromkeys(parts, f"{said}\n{python_slips.advice(error)}".strip())
        if isinstance(error, ENVIRONMENT_ERRORS):
            self.troubles[f"a cell stopped with {type(error).__name__}"] = None

    def _check(self, name: str) -> None:
        """What `hw.check` does here: note which version the student would have seen checked."""
        self._record(name)
        self.above_check[name] = len(self.versions[name])
        self._begin(*self.step)

    def _collect(self, name: str) -> answers.Answer:
        """What the part's name holds now."""
        value = self.variables.get(name)
        # An endless function is known by its cell, so that it is waited for only once.
        home = getattr(getattr(value, "__code__", None), "co_filename", "")
        if self._begin(self.job["labels"][name], home):
            return answers.collect(value, *self.job["parts"][name])
        self.errors[name] = UNFINISHED
        return {}

    def _record(self, name: str) -> None:
        """Keep the part's answer, if that is new."""
        answer, versions = self._collect(name), self.versions[name]
        if answer and repr([answer]) != repr(versions[-1:]):  # As text, so that nan equals nan.
            versions.append(answer)
            if self.job["parts"][name][0] == "value":
                self._note_changed_data()

    def _note_changed_data(self) -> None:
        for name, given in self.data.items():
            held = self.variables.get(name)
            if not (isinstance(held, np.ndarray) and held.tobytes() == given.tobytes()):
                self.troubles[f"a cell changed the data in {name}"] = None


def _assigns(statement: ast.stmt, name: str) -> bool:
    return any(
        isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id == name
        for node in ast.walk(statement)
    )


def main() -> None:
    job = json.load(sys.stdin)
    if sys.platform == "linux":
        import resource

        for limit, value in job["rlimits"].items():
            resource.setrlimit(getattr(resource, limit), (value, value))
    with open(os.dup(1), "w") as channel, open(os.devnull, "w") as nowhere:
        complaints = os.dup(2)
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
        try:
            SubmissionRun(job, channel).finish()
        except Exception as error:
            os.write(complaints, repr(error).encode())
    os._exit(0)  # Without waiting for any thread that the notebook left running.


if __name__ == "__main__":
    main()
