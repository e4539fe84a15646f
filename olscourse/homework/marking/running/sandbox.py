"""Start the runner confined by bubblewrap, and hold it to limits of time, memory and output."""

import contextlib
import json
import os
import shutil
import site
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

import olscourse
import olslib
from olscourse.homework.selfchecks.errors import HomeworkError

MB = 2**20
MAX_FILE = 32 * MB
SCRATCH = 128 * MB
MAX_TASKS = 256
HOME = "/submission"
TOTAL_TIME_FACTOR = 15  # A whole submission may take this many times one statement's limit.
START_SECONDS = 60  # For Python's imports and the master's set-up.
MAX_LEFT_OUT = 20
TICK = 0.25  # Seconds between looks at a running submission.
WITHOUT_BUBBLEWRAP = """\
Submissions are programs, and are not run unconfined unless you ask. You can:
  - on a Mac, start Docker and pass --docker;
  - on Linux or WSL 2, install bubblewrap (sudo apt install bubblewrap) and allow it to make user
    namespaces (see docs/marking.md);
  - mark on Gradescope, with `olscourse release --gradescope`;
  - pass --unconfined, on a throwaway machine: submissions can then read and change your files,
    the master included, and reach the network."""


@dataclass(frozen=True)
class Sandbox:
    seconds: int = 20
    memory_mb: int = 2048
    confined: bool = True
    user: str | None = None  # Unconfined, but under this account; for a container's root.
    stop: threading.Event = field(default_factory=threading.Event, repr=False)

    def verify(self, private: Sequence[Path]) -> None:
        """Refuse to go on unless confinement works and hides these paths."""
        if not self.confined:
            return
        if not shutil.which("bwrap"):
            raise HomeworkError(f"bubblewrap is not installed. {WITHOUT_BUBBLEWRAP}")
        for path in private:
            for shown in _readable_paths():
                if path.resolve().is_relative_to(shown.resolve()):
                    raise HomeworkError(f"Move {path}: submissions can read all of {shown}.")
        trial = subprocess.run(
            [*_bubblewrap(), sys.executable, "-c", "import olscourse"],
            capture_output=True,
            text=True,
            env=_environment(HOME),
        )
        if "No module named" in trial.stderr:
            raise HomeworkError("Install this package with pip: submissions do not see PYTHONPATH.")
        if trial.returncode:
            raise HomeworkError(
                f"bubblewrap does not work here: {trial.stderr.strip()}\n{WITHOUT_BUBBLEWRAP}"
            )

    def run(self, job: dict[str, Any]) -> Any:
        """Run a job, and return the runner's reply. The submission may have tampered with it.

        When a step hangs or kills Python, the job is run again without that step.
        """
        rlimits = {"RLIMIT_DATA": self.memory_mb * MB, "RLIMIT_FSIZE": MAX_FILE, "RLIMIT_CORE": 0}
        if self.confined:
            rlimits["RLIMIT_NPROC"] = MAX_TASKS
        left_out: list[list[str]] = []
        troubles: list[str] = []
        allowed = remaining = float(TOTAL_TIME_FACTOR * self.seconds + START_SECONDS)
        while remaining > 0 and len(left_out) <= MAX_LEFT_OUT:
            last, ending, spent = self._attempt(
                job | {"left_out": left_out, "rlimits": rlimits}, remaining
            )
            match last:
                case {"troubles": list(noted)}:
                    return last | {"troubles": [*dict.fromkeys(troubles), *noted]}
                case [str(what), str()] if last not in left_out:
                    left_out.append(last)
                    troubles.append(f"{what} {ending}")
                case _:
                    raise HomeworkError(f"it could not be run: it {ending}")
            remaining -= spent
        raise HomeworkError(
            f"it was stopped before it had finished ({allowed:.0f} s, or {MAX_LEFT_OUT} crashes)."
        )

    def _attempt(self, job: dict[str, Any], allowed: float) -> tuple[Any, str, float]:
        """The runner's last message, how it ended, and the seconds that it was charged."""
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
            tempfile.TemporaryFile() as request,
            tempfile.TemporaryFile() as reply,
            tempfile.TemporaryFile() as errors,
        ):
            request.write(json.dumps(job).encode())
            request.seek(0)
            if self.user:
                shutil.chown(home, self.user)
            command = [sys.executable, "-P", str(Path(__file__).with_name("runner.py"))]
            process = psutil.Popen(
                _bubblewrap() + command if self.confined else command,
                stdin=request,
                stdout=reply,
                stderr=errors,
                cwd=home,
                env=_environment(HOME if self.confined else home),
                user=self.user,
                group=self.user,
                extra_groups=[] if self.user else None,
            )
            limit, spent = self._watch(process, reply.fileno(), allowed)
            reply.seek(0)
            errors.seek(0)
            complaint = errors.read(MAX_FILE).decode(errors="replace").strip()[-200:]
            ending = limit or (f"stopped with {complaint}" if complaint else "killed Python")
            try:
                return json.loads(reply.read(MAX_FILE).splitlines()[-1]), ending, spent
            except (ValueError, IndexError, RecursionError):
                return None, ending, spent

    def _watch(self, process: psutil.Popen, reply: int, allowed: float) -> tuple[str, float]:
        """Wait for the runner, and kill it and its children at a limit or when it ends.

        Returns the limit that it passed, if any, and the seconds that it was charged: those spent
        computing or asleep, but not those spent waiting for a busy processor.
        """
        family = {process}
        spent = step_began = computed = 0.0
        written = 0
        try:
            while True:
                with contextlib.suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                    process.wait(TICK)
                    return "", spent
                if self.stop.is_set():
                    raise HomeworkError("it was interrupted.")
                family.update(process.children(recursive=True))
                before, (computed, resident, awake) = computed, _usage(family)
                # Even waiting costs a little, so that nothing can wait for ever.
                spent += max(computed - before, TICK / 50 if awake else TICK)
                if written != (written := os.fstat(reply).st_size):
                    step_began = spent
                limit = self.seconds if written else max(self.seconds, START_SECONDS)
                if spent - step_began > limit or spent > allowed:
                    return f"ran for more than {limit} s", spent
                # Each process has its own hard limit; this catches many of them together.
                if resident > self.memory_mb * MB:
                    return "ran out of memory", spent
        finally:
            for member in family:
                with contextlib.suppress(psutil.Error):
                    member.kill()
            process.wait()


def _usage(family: set[psutil.Process]) -> tuple[float, int, bool]:
    """The processes' seconds of computing, their resident bytes, and whether any is awake."""
    computed, resident, awake = 0.0, 0, False
    for member in family:
        with contextlib.suppress(psutil.Error), member.oneshot():
            computed += sum(member.cpu_times()[:4])  # Its own, and its finished children's.
            resident += member.memory_info().rss
            awake |= member.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
    return computed, resident, awake


def _environment(home: str) -> dict[str, str]:
    single_threaded = ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MALLOC_ARENA_MAX"]
    return dict.fromkeys(single_threaded, "1") | {
        "HOME": home,
        "USERPROFILE": home,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "LANG": "C.UTF-8",
        "MPLBACKEND": "agg",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PIP_NO_INDEX": "1",
        "PYTHONUSERBASE": site.getuserbase(),
        **{name: os.environ[name] for name in ["SYSTEMROOT"] if name in os.environ},
    }


def _readable_paths() -> list[Path]:
    """What a submission may read. Not whole prefixes: one may be the clone with the masters."""
    real_prefix = Path(sys.executable).resolve().parent.parent
    prefixes: list[str | Path] = ["/usr", "/", sys.base_prefix, real_prefix, sys.prefix]
    paths = [
        Path(prefix, part) for prefix in prefixes for part in ("bin", "lib", "lib64", "pyvenv.cfg")
    ]
    paths += [Path("/etc/ld.so.cache"), Path("/etc/alternatives"), Path("/usr/share/zoneinfo")]
    paths += map(Path, [*site.getsitepackages(), *olslib.__path__, *olscourse.__path__])
    if site.ENABLE_USER_SITE:
        paths.append(Path(site.getusersitepackages()))
    return [path for path in dict.fromkeys(paths) if path.exists()]


def _links_to_python() -> Iterator[Path]:
    path = Path(sys.executable)
    while path.is_symlink():
        yield path
        path = Path(os.path.normpath(path.parent / path.readlink()))


def _bubblewrap() -> list[str]:
    command = [str(shutil.which("bwrap")), "--unshare-all", "--die-with-parent", "--new-session"]
    command += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]
    for scratch in ("/tmp", HOME, "/dev/shm"):
        command += ["--size", str(SCRATCH), "--tmpfs", scratch]
    mounted: list[Path] = []
    for path in _readable_paths():
        if not any(map(path.is_relative_to, mounted)):
            command += ["--ro-bind", str(path), str(path)]
            mounted.append(path)
    for link in _links_to_python():
        if not any(map(link.is_relative_to, mounted)):
            command += ["--symlink", str(link.resolve()), str(link)]
    return [*command, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", HOME]
