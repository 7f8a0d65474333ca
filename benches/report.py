"""Times git meta beside its peers, and prints a Markdown table.

Exits 1 if a target is missed, and 2 if a command fails or gives a wrong answer.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

import guards  # noqa: F401 (it adds its rows)
import rows  # noqa: F401
import tables  # noqa: F401
from data import Data
from measure import Failure, Result, measure
from row import ROWS, Row

PROJECT = Path(__file__).resolve().parent.parent
TARGET = PROJECT / os.environ.get("CARGO_TARGET_DIR", "target")
COLUMNS = [
    "Work",
    "Time",
    "Peer",
    "Peer's time",
    "Ratio",
    "Peak memory",
    "Target",
    "Met",
]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/run", description=__doc__)
    add = parser.add_argument
    add(
        "--binary",
        type=Path,
        metavar="PATH",
        help="measure this, and build no release binary",
    )
    add(
        "--data",
        type=Path,
        metavar="DIR",
        default=TARGET / "bench",
        help="where data is kept",
    )
    add("--only", nargs="+", choices=ROWS, metavar="ROW", help=", ".join(ROWS))
    add(
        "--small",
        action="store_true",
        help="use little data, to try the benchmark itself",
    )
    add("--setup", action="store_true", help="build the data, and time nothing")
    return parser.parse_args()


def release_binary() -> Path:
    subprocess.run(["cargo", "build", "--release", "--locked"], cwd=PROJECT, check=True)
    return TARGET / "release" / "git-meta"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def targets(row: Row, ours: Result, peer: Result | None) -> dict[str, bool]:
    """Each of the row's targets in words, and whether it is met."""
    met = {}
    if row.faster:
        met[f"{row.faster}× faster"] = bool(peer and peer.seconds >= row.faster * ours.seconds)
    if row.at_most:
        words = f"at most {row.at_most}×" + (f" + {row.plus} s" if row.plus else "")
        met[words] = bool(peer and ours.seconds <= row.at_most * peer.seconds + row.plus)
    if row.megabytes:
        met[f"{row.megabytes} MB"] = ours.megabytes <= row.megabytes
    return met


def ratio(row: Row, ours: Result, peer: Result) -> str:
    if row.at_most or (not row.faster and ours.seconds > peer.seconds):
        return f"{ours.seconds / peer.seconds:.2f}× as long"
    return f"{peer.seconds / ours.seconds:.2f}× as fast"


def print_cells(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def report(row: Row) -> bool:
    ours = measure(row.ours)
    peer = measure(row.peer) if row.peer else None
    met = targets(row, ours, peer)
    print_cells(
        row.work,
        duration(ours.seconds),
        row.peer_name,
        duration(peer.seconds) if peer else "",
        ratio(row, ours, peer) if peer else "",
        f"{ours.megabytes:.0f} MB" + (" + packs" if ours.maps_packs else ""),
        ", ".join(met) or "none",
        ("yes" if all(met.values()) else "**no**") if met else "",
    )
    return all(met.values())


def main() -> int:
    args = arguments()
    missing = [
        tool
        for tool in ("git", "hyperfine", "openssl", "psql", "sqldiff", "ssh-keygen", "time")
        if not shutil.which(tool)
    ]
    if missing:
        raise Failure(f"install {', '.join(missing)} first: see docs/performance.md")
    data = Data((args.binary or release_binary()).resolve(), args.data.resolve(), args.small)
    chosen = (ROWS[name](data) for name in args.only or ROWS)
    try:
        if args.setup:
            print(f"the data for {len(list(chosen))} row(s) is in {data.root}")
            return 0
        print_cells(*COLUMNS)
        print_cells(*["---"] * len(COLUMNS))
        missed = sum(not report(row) for row in chosen)
        return 1 if missed else 0
    finally:
        shutil.rmtree(data.root / "bench-scratch", ignore_errors=True)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (
        Failure,
        OSError,
        KeyError,
        ValueError,
        subprocess.CalledProcessError,
    ) as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr)
        sys.exit(2)
