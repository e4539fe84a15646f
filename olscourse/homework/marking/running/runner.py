"""Run one submission in IPython. A program of its own, started inside the confinement.

It reads a job on standard input. It prints a line before each step, so that a step that hangs or
crashes can be left out of another run, and last the answers that it saw. It knows no right answers.
"""

import ast
import builtins
import contextlib
import json
import linecache
import os
import random
import re
import sys
from collections.abc import Iterable
from types import CodeType
from typing import Any, TextIO

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from olscourse.homework import Homework
from olscourse.homework.marking.running.names import bound_in
from olscourse.homework.selfchecks import answers, python_slips

# Errors that may be this machine's fault and not the student's.
ENVIRONMENT_ERRORS = (ImportError, OSError)
UNFINISHED = "a crash or a time limit. Is there an endless loop?"
UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")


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
        self.errors: dict[str, str] = {}  # Why each name was not given its value.
        self.changed_data: dict[str, list[str]] = {}  # By the time that each value was worked out.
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
        self._lend_functions()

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
        noted = {"changed_data": self.changed_data, "troubles": list(self.troubles)}
        self._send({"answers": ranked, "at_end": at_end} | noted)

    def _lend_functions(self) -> None:
        """Let a function that is defined once be used above its cell, as out of order it can."""
        found: dict[str, list[tuple[int, ast.stmt]]] = {}
        for at, source in enumerate(self.job["cells"]):
            with contextlib.suppress(Exception):  # It is noted when the cell is run.
                for statement in self._statements(at) if "def " in source else []:
                    if isinstance(statement, ast.FunctionDef):
                        found.setdefault(statement.name, []).append((at, statement))
        for name, ((at, statement), *again) in found.items():
            # Among the built-in names it hides nothing, and is not yet taken for an answer.
            if not (again or hasattr(builtins, name)) and self._begin(*_step(at, statement)):
                with contextlib.suppress(Exception):
                    exec(_compiled(at, statement), self.variables, vars(builtins))

    def _statements(self, at: int) -> list[ast.stmt]:
        python, filename = self.shell.transform_cell(self.job["cells"][at]), f"cell {at}"
        # So that feedback can quote the line at which a function stopped.
        linecache.cache[filename] = (len(python), None, python.splitlines(True), filename)
        return ast.parse(python, filename).body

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
        source = self.job["cells"][at]
        mentioned = [name for name in self.versions if re.search(rf"\b{name}\b", source)]
        try:
            statements = self._statements(at)
        except Exception as error:
            self._note(error, mentioned)
            return True
        complete = True
        for statement in statements:
            self.step = _step(at, statement)
            if not self._begin(*self.step):
                self.errors |= dict.fromkeys(bound_in(statement), UNFINISHED)
                continue
            try:
                exec(_compiled(at, statement), self.variables)
            except MemoryError:
                raise  # What it took is still held, so the notebook must start again without it.
            except BaseException as error:
                self._note(error, bound_in(statement))
                complete &= not isinstance(error, NameError)
                if isinstance(error, ENVIRONMENT_ERRORS):
                    self.troubles[f"a cell stopped with {type(error).__name__}"] = None
                elif complete and statement is not statements[-1]:  # Jupyter would have stopped.
                    self.troubles[f"marking went on past a cell's {type(error).__name__}"] = None
        for name in mentioned:
            self._record(name)
        return complete

    def _note(self, error: BaseException, names: Iterable[str]) -> None:
        said = f"{type(error).__name__}: {error}"[:200]
        said = self._cause(said) or f"{said}\n{python_slips.advice(error)}".strip()
        self.errors |= dict.fromkeys(names, said)

    def _cause(self, said: str) -> str:
        """If an error tells of a missing name, the earlier one that left the name undefined."""
        found = UNDEFINED.search(said)
        return self.errors.get(found[1], self.errors.get("*", "")) if found else ""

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
        if not self._begin(self.job["labels"][name], home):
            self.errors[name] = UNFINISHED
            return {}
        answer = answers.collect(value, *self.job["parts"][name])
        if cause := self._cause(answer.get("problem", "")):
            return {"problem": f"Your function needs a name from a line that stopped with {cause}"}
        return answer

    def _record(self, name: str) -> None:
        """Keep the part's answer, if that is new."""
        answer, versions = self._collect(name), self.versions[name]
        if answer and repr([answer]) != repr(versions[-1:]):  # As text, so that nan equals nan.
            versions.append(answer)
            if self.job["parts"][name][0] == "value":
                self.changed_data[name] = [each for each in self.data if self._has_changed(each)]

    def _has_changed(self, name: str) -> bool:
        held = self.variables.get(name)
        return not (isinstance(held, np.ndarray) and held.tobytes() == self.data[name].tobytes())


def _step(at: int, statement: ast.stmt) -> tuple[str, str]:
    return "a cell", f"cell {at}, line {statement.lineno}, column {statement.col_offset}"


def _compiled(at: int, statement: ast.stmt) -> CodeType:
    return compile(ast.Module([statement], []), f"cell {at}", "exec")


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
