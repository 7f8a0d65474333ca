//! A real MariaDB on loopback, alone and beside PostgreSQL.

use std::cell::Cell;
use std::fs::File;
use std::net::TcpListener;
use std::process::{Child, Command};
use std::time::Duration;

use serde_json::{Value, json};

use super::postgres;
use crate::check::{check, declare, one_cell, source, with};
use crate::sandbox::{Dir, Run};

struct Server {
    dir: Dir,
    port: u16,
    process: Child,
}

impl Server {
    fn start() -> Self {
        let dir = Dir::empty();
        let free = TcpListener::bind("127.0.0.1:0").unwrap().local_addr();
        let port = free.unwrap().port();
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/scratch-mariadb");
        let process = (dir.command(script).args([".", &port.to_string()]))
            .stderr(File::create(dir.path.join("server.log")).unwrap())
            .spawn()
            .unwrap();
        let mut server = Self { dir, port, process };
        while !server.client("DO 1").output().unwrap().status.success() {
            let ended = server.process.try_wait().unwrap();
            assert!(ended.is_none(), "{}", server.dir.read("server.log"));
            std::thread::sleep(Duration::from_millis(100));
        }
        server
    }

    fn client(&self, sql: &str) -> Command {
        let mut client = self.dir.command("mariadb");
        client.args([
            "--no-defaults",
            "--socket=socket",
            "--default-character-set=utf8mb4",
        ]);
        client.args(["--user=root", "test", "-e", sql]);
        client
    }

    fn sql(&self, sql: &str) {
        Run::of(&mut self.client(sql)).ok();
    }

    fn url(&self) -> String {
        format!("mysql://root@127.0.0.1:{}/test", self.port)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

/// Makes the table `name` on one of the two, and gives its source.
fn store(servers: &(postgres::Server, Server), name: &str, kind: &str, sql: &str) -> Value {
    let url = if kind == "postgres" {
        servers.0.sql(sql);
        servers.0.url()
    } else {
        servers.1.sql(sql);
        servers.1.url()
    };
    source(name, kind, json!({"url": url, "table": name}))
}

/// The report on the same registry, with `hash_in_database`.
fn hashed(dir: &Dir) -> Value {
    let mut registry: Value = serde_json::from_str(&dir.read("config/sources.yaml")).unwrap();
    for source in registry["sources"].as_array_mut().unwrap() {
        source["config"]["hash_in_database"] = true.into();
    }
    dir.write("hashed.yaml", registry.to_string());
    check(dir, &["--detail", "--registry", "hashed.yaml"]).json()
}

#[test]
#[ignore = "interop: needs MariaDB and PostgreSQL"]
fn one_changed_cell_is_found_in_every_kind_of_store() {
    let servers = (postgres::Server::start(), Server::start());
    let kinds = [&one_cell::STORES[..], &["postgres", "mysql"].repeat(4)].concat();
    one_cell::rounds(
        80,
        &kinds,
        &|name, kind, sql| store(&servers, name, kind, sql),
        &|_, _| (),
    );
}

#[test]
#[ignore = "interop: needs MariaDB and PostgreSQL"]
fn hashing_in_the_database_gives_the_verdict_of_the_plain_read() {
    let (servers, narrowed) = ((postgres::Server::start(), Server::start()), Cell::new(0));
    let also = |dir: &Dir, plain: &Value| {
        let hashed = hashed(dir);
        assert_eq!(hashed["status"], plain["status"], "{hashed}");
        for key in ["changed", "only_in", "columns", "count_diff"] {
            assert_eq!(
                hashed["divergence"][key], plain["divergence"][key],
                "{hashed}"
            );
        }
        narrowed.set(narrowed.get() + usize::from(!hashed.to_string().contains("READ: ")));
    };
    let server = |name: &str, kind: &str, sql: &str| store(&servers, name, kind, sql);
    one_cell::rounds(50, &["postgres", "mysql"], &server, &also);
    assert!(narrowed.get() >= 50, "{narrowed:?}");
}

#[test]
#[ignore = "interop: needs MariaDB and PostgreSQL"]
fn types_agree_across_engines_and_no_collation_hides_a_change() {
    let (servers, dir) = ((postgres::Server::start(), Server::start()), Dir::empty());
    let row = "(1, 'é', 19.90, '2026-01-02', '2026-01-02 03:04:05.678', true), (2, NULL, NULL, NULL, NULL, NULL)";
    let table = |name, text, time| {
        format!(
            "DROP TABLE IF EXISTS {name}; CREATE TABLE {name} (id int PRIMARY KEY, word {text},
            price decimal(9, 2), day date, seen {time}, ok boolean); INSERT INTO {name} VALUES {row};"
        )
    };
    let first = store(&servers, "a", "postgres", &table("a", "text", "timestamp"));
    let second = table("b", "varchar(9) CHARACTER SET latin1", "datetime(3)");
    for change in [
        "id = id",
        "word = 'É'",
        "word = 'e'",
        "word = 'é '",
        "word = NULL",
        "price = 19.91",
        "day = '2026-01-03'",
        "seen = '2026-01-02 03:04:05.679'",
        "ok = 2",
    ] {
        let sql = format!("{second} UPDATE b SET {change} WHERE id = 1");
        declare(
            &dir,
            json!({}),
            &[first.clone(), store(&servers, "b", "mysql", &sql)],
        );
        let plain = check(&dir, &[]).exits((change != "id = id").into()).json();
        let hashed = hashed(&dir);
        assert_eq!(hashed["status"], plain["status"], "{change}: {hashed}");
        assert!(!hashed.to_string().contains("READ: "), "{hashed}");
    }
}

#[test]
#[ignore = "interop: needs MariaDB"]
fn certificates_are_checked_and_a_query_cannot_write() {
    let (server, dir) = (Server::start(), Dir::empty());
    server.sql(
        "CREATE TABLE t (id int); INSERT INTO t VALUES (1);
        CREATE USER reader@localhost IDENTIFIED BY 'pw-4711' REQUIRE SSL; GRANT ALL ON test.* TO reader@localhost",
    );
    server
        .sql("DELIMITER //\nCREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM t; RETURN 1; END");
    let (port, folder) = (server.port, server.dir.path.display());
    let url = |host, options: &str| format!("mysql://reader:pw-4711@{host}:{port}/test?{options}");
    let alone = |config: Value| {
        declare(
            &dir,
            json!({"min_sources": 1}),
            &[source("a", "mysql", config)],
        );
        check(&dir, &[]).never_says("pw-4711")
    };
    let writing = json!({"url": url("localhost", ""), "query": "SELECT wipe() AS id"});
    alone(writing).exits(3);
    let (ours, other) = (
        format!("ssl-ca={folder}/ca.crt"),
        format!("ssl-ca={folder}/other-ca.crt"),
    );
    for (host, options, code) in [
        ("localhost", "", 0),
        ("localhost", "ssl-mode=DISABLED", 3),
        ("localhost", "ssl-mode=VERIFY_IDENTITY", 3),
        ("localhost", &ours, 0),
        ("localhost", &other, 3),
        ("127.0.0.1", &ours, 3),
        ("localhost", &format!("{ours}&ssl-mode=VERIFY_CA"), 0),
        ("localhost", &format!("{other}&ssl-mode=VERIFY_CA"), 3),
    ] {
        let run = alone(json!({"url": url(host, options), "table": "t"}));
        assert_eq!(run.code, Some(code), "{host} {options}\n{run}");
    }

    let dir = Dir::ledger();
    dir.write("t.csv", "id\n1\n");
    let save = ["compare", "t.csv", &url("localhost", ""), "--save", "t"];
    dir.meta(&save).ok().never_says("pw-4711");
    assert!(!dir.read("config/sources.yaml").contains("pw-4711"));
    let wrong = with(
        source(
            "a",
            "mysql",
            json!({"url": url("localhost", ""), "table": "t"}),
        ),
        "password",
        "no",
    );
    declare(&dir, json!({}), &[wrong]);
    check(&dir, &[]).exits(3).says("refused the login");
}

#[test]
#[ignore = "interop: needs MariaDB and PostgreSQL"]
fn a_key_that_a_child_table_repeats_is_found_when_hashing_too() {
    let (servers, dir) = ((postgres::Server::start(), Server::start()), Dir::empty());
    let sources = ["a", "b"].map(|it| {
        let sql = format!(
            "CREATE TABLE {it} (id int PRIMARY KEY); CREATE TABLE {it}_child () INHERITS ({it});
            INSERT INTO {it} VALUES (1); INSERT INTO {it}_child VALUES (1);"
        );
        store(&servers, it, "postgres", &sql)
    });
    declare(&dir, json!({"unique": true}), &sources);
    assert_eq!(hashed(&dir)["status"], "contract_mismatch");
}
