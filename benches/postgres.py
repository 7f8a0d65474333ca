"""A throwaway PostgreSQL that holds a copy of an SQLite table, and the peer that compares them."""

import atexit
import csv
import json
import os
import signal
import socket
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from data import Data
from measure import Failure, run

PROJECT = Path(__file__).resolve().parent.parent
PEER_PACKAGES = [
    "ast-grep-cli==0.51.3",
    "datacompy==1.1.0",
    "duckdb==2.0.1",
    "polars==1.33.1",
    "psycopg2-binary==2.9.13",
    "reladiff==0.6.0",
    "sqlalchemy==2.1.10",
]

# What datacompy's manual does: load each table into pandas, then compare by key.
PEER = """\
import sqlite3, sys, datacompy, pandas
remote = pandas.read_sql("SELECT * FROM items", sys.argv[1])
local = pandas.read_sql("SELECT * FROM items", sqlite3.connect(sys.argv[2]))
result = datacompy.PandasCompare(remote, local, join_columns="id")
print(result.matches(), result.count_matching_rows())
"""


def peer_python(data: Data) -> Path:
    def build(path: Path) -> None:
        run(path, "python3", "-m", "venv", ".")
        run(path, "bin/python", "-m", "pip", "install", "--quiet", *PEER_PACKAGES)

    return data.kept("peers", build) / "bin" / "python"


def serve() -> tuple[Path, str]:
    """Gives the server's folder and its URL."""
    # Not among the other data, which the server's user may be unable to reach.
    scratch = tempfile.TemporaryDirectory()
    folder = Path(scratch.name)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    server = subprocess.Popen(
        [PROJECT / "scripts" / "scratch-postgres", folder, str(port)],
        env=os.environ | {"PATH": os.pathsep.join([*debian[-1:], os.environ["PATH"]])},
        stderr=subprocess.DEVNULL,
    )

    def stop() -> None:
        server.send_signal(signal.SIGQUIT)
        server.wait()
        scratch.cleanup()

    atexit.register(stop)
    url = f"postgresql://postgres@127.0.0.1:{port}/postgres?sslmode=require"
    while subprocess.run(["psql", url, "-c", ""], capture_output=True, check=False).returncode:
        if server.poll() is not None:
            raise Failure("PostgreSQL did not start: see docs/performance.md")
        time.sleep(0.1)
    return folder, url


def serve_copy(database: Path, key: str) -> tuple[Path, str]:
    """Gives a folder whose `registry.yaml` compares the two, and the server's URL."""
    folder, url = serve()
    with closing(sqlite3.connect(database)) as db, (folder / "rows").open("w") as rows:
        csv.writer(rows).writerows(db.execute("SELECT id, body FROM items"))
    steps = [
        f"CREATE TABLE items (id {key} PRIMARY KEY, body TEXT)",
        r"\copy items FROM rows CSV",
        "VACUUM ANALYZE",
        "CHECKPOINT",
    ]
    run(folder, "psql", "-v", "ON_ERROR_STOP=1", url, *(f"--command={step}" for step in steps))
    places = {"postgres": {"url": url}, "sqlite": {"path": str(database)}}
    sources = [
        {"name": kind, "object": "items", "kind": kind, "config": place | {"table": "items"}}
        for kind, place in places.items()
    ]
    registry = {"version": 1, "objects": {"items": {}}, "sources": sources}
    (folder / "registry.yaml").write_text(json.dumps(registry))
    return folder, url
