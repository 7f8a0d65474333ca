"""The rows about many bound tests."""

from pathlib import Path

from data import Data, copy_repository
from measure import Job, run
from row import Row, row

MANY, FEW = 50_000, 500
CHANGED = "tests/test_part0.py"
ADD_A_TEST = f"printf 'def test_new_%s():\\n    assert total()\\n' $(date +%N) >>{CHANGED}"


def checkout(data: Data, tests: int, name: str) -> Path:
    repo = data.scratch(f"{name}-{tests}")
    copy_repository(data.guarded(tests), repo)
    run(repo, "git", "reset", "-q", "--hard")
    return repo


@row
def verify_guards(data: Data) -> Row:
    n = data.size(MANY)
    repo = checkout(data, n, "guards")

    def is_right(out: str) -> bool:
        return f"{n:,} bound, {n:,} intact" in out

    first = Job(repo, data.meta("verify"), is_right, 3, "rm -rf .git/git-meta/cache")
    run(repo, data.binary, "verify")
    ours = Job(repo, data.meta("verify"), is_right, 10, ADD_A_TEST)
    work = f"`verify`, {n:,} bound tests, one file changed"
    return Row(work, ours, "its first run", first, faster=10)


def receiving(data: Data, tests: int, between: str) -> Job:
    """A server that has judged main's tip. Each run brings a new commit on top of the last."""
    repo = checkout(data, tests, "server")
    run(repo, "git", "config", "meta.guardBranch", "main")
    hook = data.meta("hooks pre-receive < push")

    def push(change: str) -> str:
        ids = "$(git rev-parse HEAD~ HEAD)"
        return f"{change}; git commit -qam Edit; echo {ids} refs/heads/main >push"

    run(repo, "sh", "-ec", f"{push(ADD_A_TEST)}; {hook}")
    weaken = push(f"sed -i 's/assert cart/cart/' {CHANGED}")
    run(repo, "sh", "-ec", f"{weaken}; {hook}", status=1)
    run(repo, "git", "reset", "-q", "--hard", "HEAD~")
    return Job(repo, hook, lambda out: not out, 20, f"{between}; {push(ADD_A_TEST)}", shell=True)


def hooking(data: Data, state: str, between: str, at_most: float | None) -> Row:
    many, few = data.size(MANY), FEW // 2 if data.small else FEW
    ours, peer = receiving(data, many, between), receiving(data, few, between)
    work = f"the hook on a push that adds a test, {many:,} bound{state}"
    return Row(work, ours, f"the same at {few:,}", peer, at_most=at_most)


@row
def hook_guards(data: Data) -> Row:
    return hooking(data, "", "true", 2)


@row
def hook_guards_moved(data: Data) -> Row:
    entry = data.meta("append claim -m moved")
    return hooking(data, ", after a new entry", entry, None)
