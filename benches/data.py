"""Builds each piece of data on first use, and keeps it for later runs."""

import hashlib
import json
import os
import shlex
import shutil
import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from measure import run

BRANCH = "refs/heads/meta-ledger"
RARE_SEQS = (10, 20, 30, 40, 50)
CHANGED_ROWS = 100

REGISTRY = """\
version: 1
objects:
  items: {identity_key: id}
sources:
  - {name: a, object: items, kind: sqlite, config: {path: a.db, table: items}}
  - {name: b, object: items, kind: sqlite, config: {path: OTHER.db, table: items}}
"""


def noise(number: int) -> str:
    return hashlib.sha256(str(number).encode()).hexdigest()


def payload(seq: int) -> dict[str, object]:
    """Makes an entry of about 440 bytes, with parts that do not compress."""
    return {
        "summary": f"latency of build {seq} is within budget",
        "artifact": noise(seq),
        "metrics": {"p50": seq % 97, "p95": 100.5 + seq % 89},
        "tags": ["ci", "linux", "release"],
        "passed": True,
    }


@dataclass(frozen=True)
class Data:
    binary: Path
    root: Path
    small: bool

    def size(self, full: int) -> int:
        return max(full // 100, 200) if self.small else full

    def meta(self, arguments: str) -> str:
        return f"{shlex.quote(str(self.binary))} {arguments}"

    def kept(self, name: str, build: Callable[[Path], None]) -> Path:
        """Renames into place, so that an interrupted build is never reused."""
        path = self.root / name
        if not path.exists():
            print(f"building {name}", file=sys.stderr)
            partial = self.scratch(f"partial-{name}")
            build(partial)
            partial.rename(path)
        return path

    def scratch(self, name: str) -> Path:
        path = self.root / "bench-scratch" / name
        shutil.rmtree(path, ignore_errors=True)
        path.mkdir(parents=True)
        return path

    def writable(self, entries: int, name: str = "copy") -> Path:
        """A verified copy of a ledger, for rows that change it."""
        path = self.scratch(name)
        copy_repository(self.ledger(entries), path)
        run(path, self.binary, "verify", "--quick")
        return path

    def start(self, path: Path) -> None:
        run(path, "git", "init", "-q", "-b", "main")
        run(path, self.binary, "init")

    def batch(self, entries: int) -> Path:
        """The lines that, after a genesis, make a ledger of that many entries."""

        def build(path: Path) -> None:
            with (path / "lines").open("w") as lines:
                for seq in range(1, entries):
                    kind = "rare" if seq in RARE_SEQS else "claim"
                    print(json.dumps({"kind": kind, "payload": payload(seq)}), file=lines)

        return self.kept(f"batch-{entries}", build) / "lines"

    def ledger(self, entries: int) -> Path:
        def build(path: Path) -> None:
            self.start(path)
            run(path, self.binary, "append", "--batch", self.batch(entries))

        return self.kept(f"ledger-{entries}", build)

    def signed(self, entries: int) -> Path:
        """A genesis and that many signed entries, with git's list of keys in `allowed`."""

        def build(path: Path) -> None:
            self.start(path)
            run(path, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key")
            run(path, "git", "config", "user.signingKey", path / "key")
            run(path, self.binary, "signer", "add", "bench", "key.pub")
            run(path, self.binary, "append", "--batch", self.batch(entries))
            allowed = run(path, self.binary, "signer", "list", "--allowed-signers")
            (path / "allowed").write_text(allowed + "\n")
            run(path, "git", "config", "--unset", "user.signingKey")

        return self.kept(f"ledger-{entries}-signed", build)

    def repacked(self, entries: int, *command: str) -> Path:
        def build(path: Path) -> None:
            copy_repository(self.ledger(entries), path)
            run(path, "git", *command)

        return self.kept(f"ledger-{entries}-{command[0]}", build)

    def beside_code(self, entries: int, commits: int) -> Path:
        def build(path: Path) -> None:
            copy_repository(self.ledger(entries), path)
            stream = "".join(
                f"commit refs/heads/main\ncommitter bench <bench@localhost> {10**9 + n} +0000\n"
                f"data <<END\nChange {n}\nEND\n"
                f"M 100644 inline src/{n % 10}.txt\ndata <<END\n{noise(n)}\nEND\n"
                for n in range(commits)
            )
            run(path, "git", "fast-import", "--quiet", stdin=stream)
            run(path, "git", "reset", "-q", "--hard")

        return self.kept(f"ledger-{entries}-code-{commits}", build)

    def import_stream(self, entries: int) -> Path:
        """Input from which `git fast-import` makes the very commits of the ledger."""

        def build(path: Path) -> None:
            form = "author %an <%ae> %ad%ncommitter %cn <%ce> %cd%ndata <<END%n%BEND"
            options = ["--reverse", "--date=raw", f"--format=commit {BRANCH}%n{form}"]
            stream = run(self.ledger(entries), "git", "log", *options, BRANCH)
            (path / "stream").write_text(stream + "\n")

        return self.kept(f"ledger-{entries}-stream", build) / "stream"

    def guarded(self, tests: int) -> Path:
        def build(path: Path) -> None:
            self.start(path)
            (path / "tests").mkdir()
            for n in range(tests):
                with (path / "tests" / f"test_part{n // 20}.py").open("a") as file:
                    file.write(
                        f"def test_total_{n}():\n    cart = Cart(owner='{noise(n)[:8]}')\n"
                        f"    cart.add(price={n}, count=2)\n    assert cart.total() == {2 * n}\n\n"
                    )
            run(path, "git", "add", "tests")
            run(path, "git", "commit", "-qm", "Add tests")
            run(path, self.binary, "guard", "bind", "tests")

        return self.kept(f"ledger-guards-{tests}", build)

    def tables(self, rows: int, key: str, in_order: bool = False) -> Path:
        """a.db, same.db and changed.db, with a registry to compare the first to each other."""

        def build(path: Path) -> None:
            with closing(sqlite3.connect(path / "a.db")) as db, db:
                db.execute(f"CREATE TABLE items (id {key} PRIMARY KEY, body TEXT)")
                values = ((row_id(n, key), f"item {n}: {noise(n)}") for n in range(rows))
                db.executemany(
                    "INSERT INTO items VALUES (?, ?)", sorted(values) if in_order else values
                )
            for other in ("same", "changed"):
                shutil.copy(path / "a.db", path / f"{other}.db")
                (path / f"{other}.yaml").write_text(REGISTRY.replace("OTHER", other))
            with closing(sqlite3.connect(path / "changed.db")) as db, db:
                ids = ([row_id(n, key)] for n in range(0, rows, rows // CHANGED_ROWS))
                db.executemany("UPDATE items SET body = 'x' WHERE id = ?", ids)
            # Relative paths start at the work tree's root, which must not be an outer one.
            run(path, "git", "init", "-q")

        return self.kept(f"tables-{rows}-{key}" + "-sorted" * in_order, build)


def row_id(n: int, key: str) -> int | str:
    """Text ids are in no order, as UUIDs are."""
    return n if key == "INTEGER" else noise(n)[:32]


def copy_repository(source: Path, target: Path) -> None:
    """Packs are large and never change, so they are linked."""

    def copy(old: str, new: str) -> None:
        if old.endswith((".pack", ".idx")):
            os.link(old, new)
        else:
            shutil.copy2(old, new)

    shutil.copytree(source, target, copy_function=copy, dirs_exist_ok=True)
