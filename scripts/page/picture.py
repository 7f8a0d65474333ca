#!/usr/bin/env python3
"""Makes the README's picture of `git meta report`, from invented data.

    scripts/page/picture.py docs/report.png [FOLDER]

Needs git-meta and chromium on PATH. Every verdict comes from a real check; only
its date is made up. With FOLDER, the repository and the page stay there.
"""

import hashlib
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

DAYS = 45
REGISTRY = """\
objects:
  catalog: {max_age: 36h}
  prices: {max_age: 36h}
sources:
  - {name: primary, object: catalog, kind: sqlite, config: {path: primary.db, table: items}}
  - {name: replica, object: catalog, kind: sqlite, config: {path: replica.db, table: items}}
  - {name: search, object: catalog, kind: sqlite, config: {path: search.db, table: items}}
  - {name: shop, object: prices, kind: sqlite, config: {path: shop.db, table: items}}
  - {name: billing, object: prices, kind: sqlite, config: {path: billing.db, table: items}}
"""


class Project:
    """A repository, and the day on which each entry of its ledger is to be dated."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.days: list[int] = []
        (folder / "config").mkdir(parents=True)
        (folder / "config/sources.yaml").write_text(REGISTRY)
        subprocess.run(["git", "init", "-q"], cwd=folder, check=True)

    def meta(self, *args: str, text: str = "") -> str:
        command = ["git-meta", *args]
        done = subprocess.run(
            command, cwd=self.folder, input=text, text=True, capture_output=True, check=False
        )
        if done.returncode not in (0, 1, 3):
            sys.exit(done.stderr)
        return done.stdout

    def record(self, day: int, *args: str) -> None:
        """Runs a command that writes one entry."""
        self.meta(*args)
        self.days.append(day)

    def fill(self, source: str, count: int | None, price: int = 10) -> None:
        path = self.folder / f"{source}.db"
        path.unlink(missing_ok=True)
        if count is not None:
            with closing(sqlite3.connect(path)) as database, database:
                database.execute("CREATE TABLE items (id, price)")
                rows = ((n, 10 if n else price) for n in range(count))
                database.executemany("INSERT INTO items VALUES (?, ?)", rows)

    def expect(self, test: str, value: int) -> None:
        (self.folder / f"test_{test}.py").write_text(
            f"def test_{test}():\n    assert {test}() == {value}\n"
        )


def live(project: Project) -> None:
    project.record(0, "init")
    for test in ("retry_window", "legacy_export"):
        project.expect(test, 30)
        project.record(0, "guard", "bind", f"test_{test}.py")
    for day in range(DAYS + 1):
        items = 1670 + day // 5
        project.fill("primary", items)
        project.fill("replica", items - 2 if 16 <= day < 27 else items)
        project.fill("search", items, price=12 if day >= 40 else 10)
        project.record(day, "check", "catalog", "--env", "production")
        if day <= 32:
            project.fill("shop", 412)
            project.fill("billing", None if day in (8, 9, 10) else 412)
            project.record(day, "check", "prices", "--env", "production")
        if day == 20:
            project.expect("retry_window", 90)
            name, reason = "test_retry_window.py::test_retry_window", "Retention is now 90 days"
            project.record(day, "guard", "bind", "--rebind", name, "--reason", reason)
        if day == 35:
            name, reason = "test_legacy_export.py::test_legacy_export", "The XML export is gone"
            project.record(day, "guard", "retire", name, "--reason", reason)


def backdated(project: Project) -> str:
    """The ledger as JSON Lines, with the last day a few hours ago."""
    start = datetime.now(UTC) - timedelta(days=DAYS, hours=3)
    previous, lines = "0" * 64, []
    for day, line in zip(project.days, project.meta("export").splitlines(), strict=True):
        entry = json.loads(line)
        time = f"{start + timedelta(days=day):%Y-%m-%dT%H:%M}:00.000Z"
        payload = json.dumps(entry["payload"], separators=(",", ":"), ensure_ascii=False)
        hashed = f"{entry['seq']}{time}{entry['kind']}{payload}{previous}"
        digest = hashlib.sha256(hashed.encode()).hexdigest()
        lines.append(json.dumps(entry | {"timestamp": time, "prevHash": previous, "hash": digest}))
        previous = digest
    return "\n".join(lines)


def main(picture: Path, folder: Path) -> None:
    project = Project(folder / "project")
    live(project)
    project.meta("--ref", "backdated", "import", "-", text=backdated(project))
    page = folder / "report.html"
    project.meta("--ref", "backdated", "report", "-o", str(page))
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--hide-scrollbars",
        "--window-size=1040,800",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    flags += [f"--user-data-dir={folder / 'profile'}", f"--screenshot={picture}"]
    subprocess.run(["chromium", *flags, page.as_uri()], check=True, capture_output=True)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path((*sys.argv, scratch)[2]).resolve())
