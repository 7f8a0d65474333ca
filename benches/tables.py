"""The rows for `compare`: files beside DuckDB and Polars, and PostgreSQL beside reladiff."""

import json
import shlex
from pathlib import Path

from data import Data
from measure import Job, run
from postgres import peer_python, serve
from row import Row, row

SOME, MANY = 2_000_000, 10_000_000

# `b` is `a` in another order. `changed` is `b` with another amount in every hundredth row.
WRITE = """
import duckdb, sys
count, kind, names = int(sys.argv[1]), sys.argv[2], sys.argv[3:]
for name in names:
    more = "(i % 100 = 0)::INT" if name == "changed" else "0"
    duckdb.sql(f'''COPY (SELECT i AS id, 'customer ' || hash(i) % 50000 AS name,
        (hash(i + 1) % 100000) / 100 + {more} AS amount, (hash(i + 2) % 50)::INT AS quantity,
        DATE '2020-01-01' + (i % 2000)::INT AS day, md5(i::TEXT) AS code
        FROM (SELECT {"range" if name == "a" else f"range * 1000003 % {count}"} AS i
        FROM range({count}))) TO '{name}.{kind}' ''')
"""

# Each prints its answer for the two files that it is given.
PEERS = {
    "DuckDB": """
import duckdb, sys
a, b = (duckdb.sql(f"SELECT count(*), sum(hash(t)) FROM '{it}' t").fetchall()[0] for it in sys.argv[1:])
print(a == b and a[0])
""",
    "Polars": """
import polars as pl, sys
scan = pl.scan_csv if sys.argv[1].endswith("csv") else pl.scan_parquet
sums = [pl.len(), pl.struct(pl.all()).hash().sum()]
a, b = (scan(it).select(sums).collect(engine="streaming").row(0) for it in sys.argv[1:])
print(a == b and a[0])
""",
    "a DuckDB join": """
import duckdb, sys
columns = ["name", "amount", "quantity", "day", "code"]
counts = ", ".join(f"count_if(a.{it} IS DISTINCT FROM b.{it})" for it in columns)
query = f"SELECT {counts} FROM '{sys.argv[1]}' a FULL JOIN '{sys.argv[2]}' b USING (id)"
print(sum(duckdb.sql(query).fetchall()[0]))
""",
    "datacompy on Polars": """
import datacompy, polars, sys
result = datacompy.PolarsCompare(*map(polars.read_csv, sys.argv[1:]), join_columns="id")
print(len(result.intersect_rows) - result.count_matching_rows())
""",
}


def files(data: Data, n: int, kind: str) -> Path:
    def build(path: Path) -> None:
        names = ["a", "b", "changed"] if kind == "csv" else ["a", "b"]
        run(path, peer_python(data), "-c", WRITE, str(n), kind, *names)
        sources = [
            {"name": name, "object": "t", "kind": kind, "config": {"path": f"{name}.{kind}"}}
            for name in "ab"
        ]
        registry = {"version": 1, "objects": {"t": {}}, "sources": sources}
        (path / "registry.yaml").write_text(json.dumps(registry))
        run(path, "git", "init", "-q")

    return data.kept(f"files-{n}-{kind}", build)


def asking(data: Data, folder: Path, peer: str, paths: list[str], answer: int) -> Job:
    command = shlex.join([str(peer_python(data)), "-c", PEERS[peer], *paths])
    return Job(folder, command, lambda out: out.split()[-1] == str(answer), 3)


def agreeing(data: Data, n: int, kind: str) -> Job:
    def is_right(out: str) -> bool:
        counts = [it["fingerprint"]["record_count"] for it in json.loads(out)["sources"]]
        return counts == [n, n]

    command = data.meta("check --no-record --json --registry registry.yaml")
    return Job(files(data, n, kind), command, is_right, 3)


def summing(data: Data, kind: str, peer: str) -> Row:
    name, n, faster, megabytes = {
        "csv": ("CSV", data.size(SOME), 1.5, 128),
        "parquet": ("Parquet", data.size(MANY), 1, 256),
    }[kind]
    ours = agreeing(data, n, kind)
    theirs = asking(data, ours.folder, peer, [f"a.{kind}", f"b.{kind}"], n)
    work = f"`check`, two {name} files of {n:,} rows"
    return Row(work, ours, peer, theirs, faster, megabytes=megabytes)


def differing(data: Data, n: int) -> Job:
    def is_right(out: str) -> bool:
        counts = json.loads(out)["divergence"]["by_column"]
        return [(it["column"], it["count"]) for it in counts] == [("amount", n // 100)]

    command = data.meta("compare a.csv changed.csv --json")
    return Job(files(data, n, "csv"), command, is_right, 3, status=1)


def joining(data: Data, peer: str) -> Row:
    n = data.size(SOME)
    ours = differing(data, n)
    theirs = asking(data, ours.folder, peer, ["a.csv", "changed.csv"], n // 100)
    work = f"`compare`, two CSV files of {n:,} rows, 1% differing"
    return Row(work, ours, peer, theirs, 2, megabytes=256)


@row
def csv_duckdb(data: Data) -> Row:
    return summing(data, "csv", "DuckDB")


@row
def csv_polars(data: Data) -> Row:
    return summing(data, "csv", "Polars")


@row
def parquet_duckdb(data: Data) -> Row:
    return summing(data, "parquet", "DuckDB")


@row
def parquet_polars(data: Data) -> Row:
    return summing(data, "parquet", "Polars")


@row
def detail_duckdb(data: Data) -> Row:
    return joining(data, "a DuckDB join")


@row
def detail_datacompy(data: Data) -> Row:
    return joining(data, "datacompy on Polars")


@row
def detail_tenfold(data: Data) -> Row:
    few, many = data.size(SOME), data.size(10 * SOME)
    work = f"`compare`, two CSV files of {many:,} rows, 1% differing"
    ours, peer = differing(data, many), differing(data, few)
    return Row(work, ours, f"the same at {few:,}", peer, at_most=11, megabytes=256)


def loopback_bytes(folder: Path, command: str) -> int:
    counter = Path("/sys/class/net/lo/statistics/tx_bytes")
    before = int(counter.read_text())
    run(folder, "sh", "-c", command, status=1)
    return int(counter.read_text()) - before


@row
def in_database(data: Data) -> Row:
    n, (folder, url) = data.size(MANY), serve()
    url = url.partition("?")[0]
    urls = [url, url.removesuffix("postgres") + "other"]

    def sql(url: str, *steps: str) -> None:
        run(folder, "psql", "-v", "ON_ERROR_STOP=1", url, *(f"--command={it}" for it in steps))

    sql(
        urls[0],
        f"""CREATE TABLE items AS SELECT i AS id, md5(i::text) AS code, i % 997 AS quantity,
            DATE '2020-01-01' + i % 2000 AS day FROM generate_series(1, {n}) i""",
        "ALTER TABLE items ADD PRIMARY KEY (id)",
        "VACUUM ANALYZE",
        "CREATE DATABASE other TEMPLATE postgres STRATEGY file_copy",
    )
    sql(urls[1], f"UPDATE items SET code = 'x' WHERE id % {n // 10} = 7", "CHECKPOINT")

    def is_right(out: str) -> bool:
        return json.loads(out)["divergence"]["changed_count"] == 10 and "READ: " not in out

    plain = data.meta(f"compare {shlex.join(urls)} --json")
    command = f"{plain} --rule 'hash_in_database: true'"
    share = loopback_bytes(folder, command) / loopback_bytes(folder, plain)
    script = """
import reladiff, sys
columns = ("code", "quantity", "day")
tables = [reladiff.connect_to_table(it, "items", "id", extra_columns=columns) for it in sys.argv[1:]]
print(len(list(reladiff.diff_tables(*tables, algorithm="hashdiff", max_threadpool_size=2))))
"""
    theirs = shlex.join([str(peer_python(data)), "-c", script, *urls])
    peer = Job(folder, theirs, lambda out: out.split() == ["20"], 1)
    work = f"`compare`, two PostgreSQL tables of {n:,} rows, 10 differing"
    work += f", sending {share:.2%} of the bytes of a full read"
    return Row(work, Job(folder, command, is_right, 1, status=1), "reladiff", peer, 2)
