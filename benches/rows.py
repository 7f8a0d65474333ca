"""The table's rows. To add one, write a function under `@row`; its name is for `--only`."""

import json
import shlex
from collections.abc import Callable
from pathlib import Path

from data import BRANCH, CHANGED_ROWS, RARE_SEQS, Data, payload, row_id
from measure import Job, run
from postgres import PEER, peer_python, serve_copy
from row import Row, row
from suites import TESTS_PER_FILE, project, pytest

THOUSAND, LARGE, MILLION = 1_000, 100_000, 1_000_000


def tip(repo: Path) -> str:
    return run(repo, "git", "rev-parse", BRANCH)


def passes(out: str, entries: int, quick: bool = False) -> bool:
    report = json.loads(out)
    resumed = report["chain"]["checkedAfter"] is not None
    return bool(report["ok"] and report["chain"]["entries"] == entries and resumed == quick)


def verifying(data: Data, repo: Path, entries: int, runs: int) -> Job:
    command = data.meta("verify --json")
    return Job(repo, command, lambda out: passes(out, entries), runs, maps_packs=True)


def against_log(data: Data, state: str, repo: Path, faster: float | None) -> Row:
    n = data.size(LARGE)
    log = Job(repo, f"git log --format=%B {BRANCH}", lambda out: out.count('"seq":') == n, 10)
    work = f"`verify`, {n:,} entries, {state}"
    return Row(work, verifying(data, repo, n, 20), "`git log --format=%B`", log, faster)


@row
def verify(data: Data) -> Row:
    return against_log(data, "as `append --batch` wrote them", data.ledger(data.size(LARGE)), 5)


@row
def verify_gc(data: Data) -> Row:
    return against_log(data, "after `git gc`", data.repacked(data.size(LARGE), "gc"), 2)


@row
def verify_deltas(data: Data) -> Row:
    repo = data.repacked(data.size(LARGE), "repack", "-adF")
    return against_log(data, "after `git repack -adF`", repo, 3)


def tenfold(data: Data, state: str, ledger: Callable[[int], Path]) -> Row:
    many, few = data.size(MILLION), data.size(LARGE)
    ours, peer = (
        verifying(data, ledger(many), many, 3),
        verifying(data, ledger(few), few, 5),
    )
    work = f"`verify`, {many:,} entries, {state}"
    return Row(work, ours, f"the same at {few:,}", peer, at_most=11, megabytes=256)


@row
def verify_million(data: Data) -> Row:
    return tenfold(data, "as written", data.ledger)


@row
def verify_million_gc(data: Data) -> Row:
    return tenfold(data, "after `git gc`", lambda n: data.repacked(n, "gc"))


@row
def verify_code(data: Data) -> Row:
    n, commits = data.size(THOUSAND), data.size(200_000)
    ours = verifying(data, data.beside_code(n, commits), n, 40)
    work = f"`verify`, {n:,} entries beside {commits:,} code commits"
    return Row(
        work,
        ours,
        "the ledger alone",
        verifying(data, data.ledger(n), n, 40),
        at_most=2,
    )


@row
def verify_signed(data: Data) -> Row:
    n = data.size(THOUSAND)
    repo = data.signed(n)
    peer = Job(
        repo,
        f"git -c gpg.ssh.allowedSignersFile=allowed log --format=%G? {BRANCH}",
        lambda out: out.split() == ["G"] * n + ["N"],
        2,
    )
    work = f"`verify`, {n:,} signed entries"
    ours = verifying(data, repo, n + 1, 10)
    return Row(work, ours, "`git log --format=%G?`", peer, faster=20)


@row
def test(data: Data) -> Row:
    n = data.size(2_000)
    repo = project(data, n, 0)
    ours = Job(
        repo,
        data.meta("test --json"),
        lambda out: json.loads(out)["suites"][0]["counts"] == {"passed": n},
        5,
    )
    peer = Job(repo, shlex.join(pytest(data)), lambda out: f"{n} passed" in out, 5)
    work = f"`test`, {n:,} tests, none changed"
    return Row(work, ours, "pytest alone", peer, at_most=1.05, plus=0.3)


@row
def test_replay(data: Data) -> Row:
    n, files = data.size(2_000), data.size(50_000)
    repo, changed = project(data, n, files), "tests/test_part0.py"
    ours = Job(
        repo,
        data.meta("test --no-record --json"),
        lambda out: json.loads(out)["suites"][0]["counts"] == {"passed": n - 1, "cleared": 1},
        5,
        prepare=f"sed -i 's/assert total(1) /value = total(1); assert value /' {changed}",
    )
    command = pytest(data)
    peer = Job(
        repo,
        f"{shlex.join(command)}; {shlex.join([*command[:-1], changed])}",
        lambda out: f" {n} passed" in out and f" {TESTS_PER_FILE} passed" in out,
        5,
        shell=True,
    )
    work = f"`test`, one test file changed, beside {files:,} other files"
    return Row(work, ours, "pytest, then pytest on that file", peer, at_most=1.05, plus=1.3)


def auditing(data: Data) -> tuple[Path, Path]:
    """A repository that holds Python's own library, and ast-grep."""

    def build(path: Path) -> None:
        library = Path(json.__file__).parent.parent
        for file in list(library.glob("*.py"))[: data.size(1000)]:
            for copy in range(4):
                (path / f"m{copy}_{file.name}").write_bytes(file.read_bytes())
        run(path, "sh", "-ec", "git init -q; git add .; git commit -qm code")

    return data.kept("library", build), peer_python(data).with_name("ast-grep")


@row
def audit(data: Data) -> Row:
    repo, peer = auditing(data)
    rule = "{id: n, language: python, rule: {any: [{kind: integer}, {kind: float}]}}"
    command = shlex.join([str(peer), "scan", "--inline-rules", rule, "--report-style", "short"])
    files = len(list(repo.glob("*.py")))

    def is_right(out: str) -> bool:
        return bool(json.loads(out)["files"] > 0.9 * files)

    ours = Job(repo, data.meta("audit --no-record --json"), is_right, 3)
    theirs = Job(repo, command, lambda out: out.count("\n") > files, 3)
    return Row(f"`audit`, {files:,} Python files", ours, "ast-grep", theirs, at_most=1.5)


@row
def audit_base(data: Data) -> Row:
    repo, _ = auditing(data)
    command = data.meta("audit --no-record --json --base HEAD")
    change = "echo 'LIMIT = 30' > new.py"
    ours = Job(repo, command, lambda out: json.loads(out)["files"] == 1, 5, change)
    return Row("`audit --base`, one changed file among those", ours)


def appending(data: Data, n: int) -> Job:
    repo = data.writable(n, f"append-{n}")

    def is_right(out: str) -> bool:
        entry = json.loads(out)
        return (entry["seq"], entry["payload"], entry["commit"]) == (
            n,
            payload(n),
            tip(repo),
        )

    text = shlex.quote(json.dumps(payload(n)))
    return Job(repo, data.meta(f"append --json claim {text}"), is_right)


@row
def append(data: Data) -> Row:
    n = data.size(THOUSAND)
    repo = data.writable(n)
    old, tree = tip(repo), run(repo, "git", "rev-parse", f"{BRANCH}^{{tree}}")
    message = shlex.quote(run(repo, "git", "log", "-1", "--format=%B", BRANCH))
    git = "git -c core.fsync=all"
    script = (
        f"old=$({git} rev-parse {BRANCH}) && new=$({git} commit-tree {tree} -p $old -m {message})"
        f" && {git} update-ref {BRANCH} $new $old"
    )
    peer = Job(
        repo,
        script,
        lambda _: run(repo, "git", "rev-parse", f"{BRANCH}^") == old,
        shell=True,
    )
    name = "`git rev-parse`, `commit-tree`, `update-ref`"
    return Row("one durable `append`", appending(data, n), name, peer, faster=1.5)


@row
def batch(data: Data) -> Row:
    n, repo = data.size(LARGE), data.scratch("batch")
    fresh = "rm -rf .git; git init -q"
    ours = Job(
        repo,
        data.meta(f"append --batch {shlex.quote(str(data.batch(n)))}"),
        lambda _: passes(run(repo, data.binary, "verify", "--json"), n),
        runs=3,
        prepare=f"{fresh}; {data.meta('init')}",
    )
    command = f"git fast-import --quiet < {shlex.quote(str(data.import_stream(n)))}"
    peer = Job(repo, command, lambda _: tip(repo) == tip(data.ledger(n)), 2, fresh, shell=True)
    return Row(f"`append --batch`, {n:,} entries", ours, "`git fast-import`", peer, faster=4)


def flat(data: Data, work: str, job: Callable[[int], Job], most: float = 1.5) -> Row:
    many, few = data.size(MILLION), data.size(THOUSAND)
    return Row(f"{work}, at {many:,}", job(many), f"the same at {few:,}", job(few), at_most=most)


@row
def flat_append(data: Data) -> Row:
    return flat(data, "`append`", lambda n: appending(data, n))


@row
def flat_quick(data: Data) -> Row:
    def job(n: int) -> Job:
        command = data.meta("verify --quick --json")
        run(data.ledger(n), data.binary, "verify", "--quick")
        return Job(data.ledger(n), command, lambda out: passes(out, n, quick=True))

    return flat(data, "`verify --quick`", job)


def overviewing(data: Data, n: int, command: str, words: str) -> Job:
    run(data.ledger(n), data.binary, "verify")
    return Job(data.ledger(n), data.meta(command), lambda out: words.format(n) in out)


@row
def flat_status(data: Data) -> Row:
    words = "intact, {:,} entries"
    return flat(data, "`status`", lambda n: overviewing(data, n, "status", words), 2)


@row
def flat_report(data: Data) -> Row:
    words = "unbroken chain of {:,} entries"
    return flat(data, "`report`", lambda n: overviewing(data, n, "report", words), 2)


def querying(data: Data, n: int, arguments: str, seqs: list[int]) -> Job:
    def is_right(out: str) -> bool:
        found = [(entry["seq"], entry["payload"]) for entry in map(json.loads, out.splitlines())]
        return found == [(seq, payload(seq)) for seq in seqs]

    run(data.ledger(n), data.binary, *arguments.split())  # builds the index
    return Job(data.ledger(n), data.meta(f"{arguments} --json"), is_right)


@row
def flat_show(data: Data) -> Row:
    return flat(data, "`show` of an old seq", lambda n: querying(data, n, "show 7", [7]))


@row
def flat_log(data: Data) -> Row:
    seqs = sorted(RARE_SEQS, reverse=True)
    work = "`log --kind` of a rare kind"
    return flat(data, work, lambda n: querying(data, n, "log --kind rare", seqs))


def receiving(data: Data, n: int) -> Job:
    """A server that has verified its tip, and holds the commit of one more entry."""
    repo = data.writable(n, f"hook-{n}")
    old = tip(repo)
    refs = run(repo, "git", "for-each-ref", "--format=update %(refname) %(objectname)")
    run(repo, data.binary, "append", "claim", json.dumps(payload(n)))
    new = tip(repo)
    run(repo, "git", "update-ref", "--stdin", stdin=refs + "\n")

    honest = run(repo, "git", "cat-file", "commit", new) + "\n"
    edited = honest.replace('"passed":true', '"passed":false')
    forged = run(repo, "git", "hash-object", "-wt", "commit", "--stdin", stdin=edited)
    run(
        repo,
        data.binary,
        "hooks",
        "pre-receive",
        stdin=f"{old} {forged} {BRANCH}\n",
        status=1,
    )

    (repo / "push").write_text(f"{old} {new} {BRANCH}\n")
    # Finding the snapshot afterwards proves that `prepare` removes the right file.
    snapshot = f".git/git-meta/cache/*/snapshots/{new}"
    command = data.meta("hooks pre-receive < push")
    return Job(
        repo,
        command,
        lambda _: any(repo.glob(snapshot)),
        prepare=f"rm -f {snapshot}",
        shell=True,
    )


@row
def flat_hook(data: Data) -> Row:
    return flat(data, "the hook on one new entry", lambda n: receiving(data, n))


def coherent(data: Data, folder: Path, registry: str) -> Job:
    n = data.size(MILLION)

    def is_right(out: str) -> bool:
        report = json.loads(out)
        counts = [source["fingerprint"]["record_count"] for source in report["sources"]]
        return report["status"] == "coherent" and counts == [n, n]

    return Job(folder, data.meta(f"check --no-record --json --registry {registry}"), is_right, 5)


def comparing(data: Data, key: str, in_order: bool = False) -> Row:
    n = data.size(MILLION)
    folder = data.tables(n, key, in_order)
    ours = coherent(data, folder, "same.yaml")
    sqldiff = "sqldiff --primarykey --summary"
    summary = f"0 changes, 0 inserts, 0 deletes, {n} unchanged"
    peer = Job(folder, f"{sqldiff} a.db same.db", lambda out: summary in out, 2)
    work = f"`check`, two SQLite copies of {n:,} rows, {key} key" + " in order" * in_order
    return Row(work, ours, f"`{sqldiff}`", peer, faster=3, megabytes=64)


def detailing(data: Data, key: str) -> Row:
    n = data.size(MILLION)
    ids = sorted(str(row_id(i, key)) for i in range(0, n, n // CHANGED_ROWS))

    def is_right(out: str) -> bool:
        found = json.loads(out)["divergence"]
        return found["changed_count"] == len(ids) and sorted(map(str, found["changed"])) == ids

    command = data.meta("check --no-record --json --detail --registry changed.yaml")
    ours = Job(data.tables(n, key), command, is_right, 5, status=1)
    sqldiff = "sqldiff --primarykey"

    def updates(out: str) -> bool:
        return sorted(line.rpartition("id=")[2].strip("';") for line in out.splitlines()) == ids

    peer = Job(data.tables(n, key), f"{sqldiff} a.db changed.db", updates, 2)
    work = f"`check --detail`, {CHANGED_ROWS} of {n:,} rows differing, {key} key"
    return Row(work, ours, f"`{sqldiff}`", peer, faster=1.5, megabytes=128)


@row
def check(data: Data) -> Row:
    return comparing(data, "TEXT")


@row
def check_in_order(data: Data) -> Row:
    return comparing(data, "TEXT", in_order=True)


@row
def check_integer(data: Data) -> Row:
    return comparing(data, "INTEGER")


@row
def check_detail(data: Data) -> Row:
    return detailing(data, "TEXT")


@row
def check_detail_integer(data: Data) -> Row:
    return detailing(data, "INTEGER")


def across_stores(data: Data, key: str) -> Row:
    n = data.size(MILLION)
    database = data.tables(n, key) / "a.db"
    folder, url = serve_copy(database, key)
    (folder / "peer.py").write_text(PEER)
    peer_url = url.replace("postgresql:", "postgresql+psycopg2:")
    command = shlex.join([str(peer_python(data)), "peer.py", peer_url, str(database)])
    peer = Job(folder, command, lambda out: out.split() == ["True", str(n)], 2)
    work = f"`check`, PostgreSQL against SQLite, {n:,} rows, {key} key"
    ours = coherent(data, folder, "registry.yaml")
    return Row(work, ours, "datacompy on pandas", peer, faster=5, megabytes=64)


@row
def check_postgres(data: Data) -> Row:
    return across_stores(data, "TEXT")


@row
def check_postgres_integer(data: Data) -> Row:
    return across_stores(data, "INTEGER")
