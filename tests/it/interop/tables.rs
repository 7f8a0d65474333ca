//! One table, as DuckDB, pandas, pyarrow and openpyxl write it.

use super::tools;
use crate::sandbox::{Dir, Run};

const WRITE: &str = r#"
import duckdb, pyarrow.parquet as pq, sys
duckdb.sql(f"""
    CREATE TABLE t AS SELECT i AS id, i % 3 AS shard, (i / 4)::DECIMAL(9, 2) AS price,
        DATE '2026-01-01' + i::INT AS day, TIMESTAMP '2026-01-01 12:30:00' + to_seconds(i) AS seen,
        i % 2 = 0 AS even, CASE WHEN i = 7 THEN '{sys.argv[1]}' WHEN i % 5 > 0 THEN 'é, "' || i END AS note
    FROM range(300) rows(i);
    COPY t TO 'duck.csv'; COPY t TO 'duck.csv.gz'; COPY t TO 'duck.json';
    COPY t TO 'duck.parquet' (COMPRESSION zstd);
    COPY t TO 'parts' (FORMAT parquet, PARTITION_BY shard, OVERWRITE);
    CREATE TABLE nested AS SELECT id, [id, NULL] AS list, {{'note': note, 'price': price}} AS record FROM t;
    COPY nested TO 'nested.parquet'; COPY nested TO 'nested.json';
""")
table = pq.read_table("duck.parquet")
pq.write_table(table, "spark.parquet", use_deprecated_int96_timestamps=True, row_group_size=50)
frame = table.to_pandas()
frame.to_csv("pandas.csv")
frame.astype({"price": float}).to_excel("pandas.xlsx", startrow=2, index=False)
"#;

#[test]
#[ignore = "interop: needs DuckDB, pandas, pyarrow and openpyxl"]
fn every_writers_copy_agrees_until_one_cell_changes() {
    let dir = Dir::empty();
    let write = |note: &str| {
        let mut python = dir.command(tools().join("table_writers/bin/python"));
        Run::of(python.args(["-c", WRITE, note])).ok();
    };
    write("before");
    for (from, to) in [
        ("duck.parquet", "first.parquet"),
        ("nested.json", "first.json"),
    ] {
        std::fs::copy(dir.path.join(from), dir.path.join(to)).unwrap();
    }
    let copies = [
        "duck.csv",
        "duck.csv.gz",
        "duck.json",
        "parts",
        "spark.parquet",
        "pandas.csv",
        "pandas.xlsx",
    ];
    for copy in copies {
        dir.meta(&["compare", "first.parquet", copy, "--values"])
            .ok();
    }
    dir.meta(&["compare", "first.json", "nested.parquet", "--values"])
        .ok();
    write("after");
    for copy in copies {
        dir.meta(&["compare", "first.parquet", copy])
            .exits(1)
            .says("note in 1 row, first at 7");
    }
    dir.meta(&["compare", "first.json", "nested.parquet"])
        .exits(1)
        .says("record in 1 row");
}
