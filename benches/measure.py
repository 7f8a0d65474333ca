"""Runs a command once for its answer and memory, then times it with hyperfine."""

import json
import os
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# The user's git settings must help or hinder neither side.
ENV = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")} | {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "bench",
    "GIT_AUTHOR_EMAIL": "bench@localhost",
    "GIT_COMMITTER_NAME": "bench",
    "GIT_COMMITTER_EMAIL": "bench@localhost",
}


class Failure(Exception):
    """A command failed or gave a wrong answer, so its time would mean nothing."""


def run(folder: Path, *argv: str | Path, stdin: str = "", status: int = 0) -> str:
    done = subprocess.run(
        argv,
        cwd=folder,
        env=ENV,
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != status:
        raise Failure(f"{shlex.join(map(str, argv))} exited {done.returncode}: {done.stderr}")
    return done.stdout.strip()


@dataclass(frozen=True)
class Job:
    folder: Path
    command: str
    is_right: Callable[[str], bool]  # judges stdout, and may inspect what the command wrote
    runs: int = 40
    prepare: str = "true"  # a shell command, run untimed before every run
    status: int = 0
    shell: bool = False  # hyperfine subtracts the shell's own start
    maps_packs: bool = False


@dataclass(frozen=True)
class Result:
    seconds: float
    megabytes: float
    maps_packs: bool


def measure(job: Job) -> Result:
    """The checked run comes first, and so also warms caches and indexes."""
    with tempfile.TemporaryDirectory() as name:
        kibibytes = checked_run(job, Path(name))
        return Result(median_time(job, Path(name)), kibibytes * 1024 / 1e6, job.maps_packs)


def checked_run(job: Job, scratch: Path) -> int:
    run(job.folder, "sh", "-ec", job.prepare)
    argv = ["sh", "-ec", job.command] if job.shell else shlex.split(job.command)
    out, err, peak = scratch / "out", scratch / "err", scratch / "peak"
    if not job.maps_packs:
        # A direct child's peak would include this interpreter's memory.
        argv = ["time", "--quiet", "--format=%M", f"--output={peak}", *argv]
    with out.open("w") as stdout, err.open("w") as stderr:
        child = subprocess.Popen(
            argv,
            cwd=job.folder,
            env=ENV,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
        )
        sampled = peak_anonymous(child) if job.maps_packs else 0
        status = child.wait()
    answer = out.read_text()
    if status != job.status or not job.is_right(answer):
        raise Failure(
            f"wrong answer from {job.command} (exit {status}): "
            f"{answer[:1000]}{err.read_text()[:1000]}"
        )
    return sampled if job.maps_packs else int(peak.read_text())


def peak_anonymous(child: subprocess.Popen[bytes]) -> int:
    """Linux keeps no high-water mark that leaves out mapped files, so this samples."""
    samples: list[int] = []
    while child.poll() is None:
        status = Path(f"/proc/{child.pid}/status").read_text()
        samples += map(int, re.findall(r"RssAnon:\s*(\d+)", status))
        time.sleep(0.001)
    if not samples:
        raise Failure("the command ended before its memory could be sampled")
    return max(samples)


def median_time(job: Job, scratch: Path) -> float:
    export = scratch / "times.json"
    shell = "sh" if job.shell else "none"
    prepare = shlex.join(["sh", "-ec", job.prepare])
    options = [f"--shell={shell}", f"--runs={job.runs}", f"--prepare={prepare}"]
    os.sync()  # or writing back the setup's files would slow the first runs
    run(job.folder, "hyperfine", "-i", *options, f"--export-json={export}", job.command)
    [result] = json.loads(export.read_text())["results"]
    if set(result["exit_codes"]) != {job.status}:
        raise Failure(f"timed runs of {job.command} exited {result['exit_codes']}")
    return float(result["median"])
