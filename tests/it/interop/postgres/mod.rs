//! A real PostgreSQL on loopback.

mod connecting;
mod types;

use std::fs::File;
use std::net::TcpListener;
use std::process::{Child, Command};
use std::time::Duration;

use serde_json::{Value, json};

use super::tools;
use crate::check::stores::{self, Item};
use crate::check::{check, declare, source, with};
use crate::sandbox::{Dir, Run};

pub struct Server {
    dir: Dir,
    port: u16,
    process: Child,
}

impl Server {
    pub fn start() -> Self {
        let dir = Dir::empty();
        // The server may run as another user.
        Run::of(dir.command("chmod").args(["a+x", ".."])).ok();
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/scratch-postgres");
        let programs = tools().join("postgres/bin").canonicalize().unwrap();
        let process = (dir.command(script).args([".", &port.to_string()]))
            .env(
                "PATH",
                format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()),
            )
            .stderr(File::create(dir.path.join("server.log")).unwrap())
            .spawn()
            .unwrap();
        let mut server = Self { dir, port, process };
        while !server
            .psql()
            .args(["-c", ""])
            .output()
            .unwrap()
            .status
            .success()
        {
            let ended = server.process.try_wait().unwrap();
            assert!(ended.is_none(), "{}", server.dir.read("server.log"));
            std::thread::sleep(Duration::from_millis(100));
        }
        server
    }

    pub fn url(&self) -> String {
        format!("postgresql://postgres@127.0.0.1:{}/postgres", self.port)
    }

    fn psql(&self) -> Command {
        let mut psql = self.dir.command(tools().join("postgres/bin/psql"));
        psql.args(["-qAt", "-v", "ON_ERROR_STOP=1", &self.url()]);
        psql.env("PGCLIENTENCODING", "UTF8");
        psql
    }

    pub fn sql(&self, sql: &str) -> String {
        Run::of(self.psql().args(["-c", sql])).ok().stdout
    }

    /// Waits until `query` gives true.
    fn until(&self, query: &str) {
        while self.sql(query).trim() != "t" {
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    pub fn source(&self, table: &str) -> Value {
        source(
            "postgres",
            "postgres",
            json!({"url": self.url(), "table": table}),
        )
    }

    fn store(&self, items: &[Item]) -> Value {
        self.sql(
            "DROP TABLE IF EXISTS items; CREATE TABLE items (id int, price float8, title text)",
        );
        self.dir.write("items.csv", stores::csv_text(items));
        self.sql(r"\copy items FROM items.csv CSV HEADER");
        self.source("items")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Unlike SIGKILL, this lets the server stop its own children.
        let quit = format!("kill -QUIT {}", self.process.id());
        self.dir.command("sh").args(["-c", &quit]).status().unwrap();
        self.process.wait().unwrap();
    }
}

fn alone(source: Value) -> Run {
    let dir = Dir::empty();
    declare(&dir, json!({"min_sources": 1}), &[source]);
    check(&dir, &[])
}

#[test]
#[ignore = "interop: needs PostgreSQL"]
fn ten_thousand_rows_agree_in_four_stores_until_one_is_altered() {
    let server = Server::start();
    let all: [stores::Store; 4] = [
        ("postgres", &|_, items| server.store(items)),
        ("sqlite", &stores::sqlite),
        ("json", &stores::json),
        ("csv", &stores::csv),
    ];
    stores::agree_until_one_is_altered(&all, 10_000);
    stores::agree_until_one_is_altered(&all[..3], 1000);
}

#[test]
#[ignore = "interop: needs PostgreSQL"]
fn what_cannot_be_read_whole_is_unchecked_with_its_cause() {
    let server = Server::start();
    server.sql(
        "CREATE TABLE shapes (id int, name text, at point); CREATE TABLE written (id int);
         CREATE VIEW huge AS SELECT 1 AS id, repeat('x', 9 << 20) AS a, repeat('y', 8 << 20) AS b;
         CREATE VIEW slow AS SELECT 1 AS id FROM pg_sleep(60);
         CREATE FUNCTION write() RETURNS int LANGUAGE sql AS 'INSERT INTO written VALUES (1) RETURNING id';
         CREATE VIEW writing AS SELECT write() AS id;
         CREATE VIEW failing AS SELECT 1 / (5000 - n) AS id FROM generate_series(1, 9000) n;
         CREATE USER reader PASSWORD 'x'; CREATE TABLE hidden AS SELECT 1 AS id;
         GRANT SELECT ON hidden TO reader; ALTER TABLE hidden ENABLE ROW LEVEL SECURITY",
    );
    let table = |name| server.source(name);
    let at = |url: String| with(table("hidden"), "url", url);
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let silent_url = format!("postgresql://a@{}/a", silent.local_addr().unwrap());
    for (source, cause) in [
        (table("huge"), "a row is longer than 16 MiB"),
        (
            with(table("huge"), "url", server.url() + "?sslmode=disable"),
            "a row is longer than 16 MiB",
        ),
        (table("absent"), "the database has no table 'absent'"),
        (table("shapes; DROP TABLE shapes"), "table"),
        (table("writing"), "read-only transaction"),
        (table("failing"), "division by zero"),
        (
            with(table("slow"), "timeout_sec", 0.5),
            "timed out after 0.5 s",
        ),
        (
            at(server.url().replace("postgres@", "reader:x@")),
            "may not read every row",
        ),
        (at(server.url() + "2"), "the database does not exist"),
        (
            at(silent_url.clone() + "?connect_timeout=1"),
            "timed out after 1 s of connecting",
        ),
        (at("mysql://127.0.0.1".into()), "is not a PostgreSQL URL"),
    ] {
        alone(source)
            .exits(3)
            .says("UNCHECKED: postgres")
            .says(cause);
    }
    drop(silent);
    alone(at(silent_url))
        .exits(3)
        .says("the connection was refused");
    alone(with(table("huge"), "columns", json!(["a"]))).ok();
}

#[test]
#[ignore = "interop: needs PostgreSQL"]
fn a_table_that_is_truncated_and_refilled_meanwhile_is_never_seen_empty() {
    let (server, dir) = (Server::start(), Dir::repo());
    server.sql(
        "CREATE TABLE whole (id int) PARTITION BY LIST (id); CREATE TABLE part PARTITION OF whole DEFAULT;
         CREATE VIEW seen AS TABLE whole; INSERT INTO whole VALUES (1), (2);
         ALTER DATABASE postgres SET default_transaction_isolation = 'repeatable read'",
    );
    dir.write("a.csv", "id\n1\n2\n");
    let file = source("csv", "csv", json!({"path": "a.csv"}));
    // It commits once the check waits for its lock.
    let reload = "BEGIN; TRUNCATE part; INSERT INTO part VALUES (1), (2);
        DO $$ BEGIN WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted)
        LOOP PERFORM pg_sleep(0.01); END LOOP; END $$; COMMIT";
    for table in ["part", "whole", "seen"] {
        declare(&dir, json!({}), &[server.source(table), file.clone()]);
        let mut loader = server.psql().args(["-c", reload]).spawn().unwrap();
        server.until("SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'");
        check(&dir, &[]).ok();
        assert!(loader.wait().unwrap().success());
    }
}
