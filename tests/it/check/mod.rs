//! The registry and its checks.

mod basis;
mod command;
mod compare;
mod compose;
mod detail;
mod files;
mod formats;
mod hashes;
mod headers;
mod http;
mod http_server;
mod leaks;
pub mod one_cell;
mod pins;
mod recording;
mod registry;
mod rules;
mod schemas;
mod secrets;
mod servers;
mod sources;
mod sqlite;
mod sqlite_files;
mod statuses;
pub mod stores;
mod strictness;
mod types;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::mcp_client::mock_server;
use crate::sandbox::{Dir, Run};

/// Writes a registry whose one object is `catalog`. JSON is YAML too.
pub fn declare(dir: &Dir, object: Value, sources: &[Value]) {
    let registry = json!({"version": 1, "objects": {"catalog": object}, "sources": sources});
    dir.write("config/sources.yaml", format!("{registry:#}"));
}

pub fn source(name: &str, kind: &str, config: Value) -> Value {
    json!({"name": name, "object": "catalog", "kind": kind, "config": config})
}

/// Runs `sql` on `NAME.db`, and gives the source that reads that file.
pub fn database(dir: &Dir, name: &str, sql: &str) -> Value {
    let file = format!("{name}.db");
    let connection = Connection::open(dir.path.join(&file)).unwrap();
    connection.execute_batch(sql).unwrap();
    source(name, "sqlite", json!({"path": file}))
}

/// SQL for a table with the ids 1 to `count`, followed by `more`.
fn theories(count: u32, more: &str) -> String {
    format!(
        "CREATE TABLE theories (id, body);
         WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})
         INSERT INTO theories SELECT i, 'body ' || i FROM n; {more}"
    )
}

/// SQL for a table of exactly these `(id, body)` rows.
fn rows(values: &str) -> String {
    format!("CREATE TABLE theories (id, body); INSERT INTO theories VALUES {values};")
}

fn server(name: &str, payload: Value) -> Value {
    let config = json!({"command": mock_server(), "args": ["--payload", payload.to_string()]});
    source(name, "mcp_stdio", config)
}

fn placeholder() -> Value {
    source(
        "cloud",
        "unreachable_placeholder",
        json!({"reason": "no access from CI"}),
    )
}

pub fn with(mut source: Value, key: &str, value: impl Into<Value>) -> Value {
    source["config"][key] = value.into();
    source
}

pub fn check(dir: &Dir, options: &[&str]) -> Run {
    dir.meta(&[&["check", "--no-record", "--json"], options].concat())
}

/// Checks two databases, `a` and `b`, that these scripts build.
fn check_pair(a: &str, b: &str, options: &[&str]) -> Run {
    let dir = Dir::repo();
    declare(
        &dir,
        json!({}),
        &[database(&dir, "a", a), database(&dir, "b", b)],
    );
    check(&dir, options)
}
