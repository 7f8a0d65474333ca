//! A real PostgreSQL on loopback.

use std::fs::File;
use std::net::TcpListener;
use std::process::{Child, Command};
use std::time::Duration;

use serde_json::{Value, json};

use crate::check::stores::{self, Item};
use crate::check::{check, database, declare, source, with};
use crate::sandbox::{Dir, Run};

struct Server {
    dir: Dir,
    port: u16,
    process: Child,
}

impl Server {
    fn start() -> Self {
        let dir = Dir::empty();
        // The server may run as another user.
        Run::of(dir.command("chmod").args(["a+x", ".."])).ok();
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/scratch-postgres");
        let programs = super::tools().join("postgres/bin").canonicalize().unwrap();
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

    fn url(&self) -> String {
        format!("postgresql://postgres@127.0.0.1:{}/postgres", self.port)
    }

    fn psql(&self) -> Command {
        let mut psql = self.dir.command(super::tools().join("postgres/bin/psql"));
        psql.args(["-qAt", "-v", "ON_ERROR_STOP=1", &self.url()]);
        psql.env("PGCLIENTENCODING", "UTF8");
        psql
    }

    fn sql(&self, sql: &str) -> String {
        Run::of(self.psql().args(["-c", sql])).ok().stdout
    }

    fn source(&self, table: &str) -> Value {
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
fn every_type_with_a_rule_agrees_with_sqlite_and_with_the_servers_own_exports() {
    let (server, dir) = (Server::start(), Dir::repo());
    server.sql(
        r#"CREATE TYPE mood AS ENUM ('calm'); CREATE DOMAIN amount AS numeric(12, 2);
        CREATE SCHEMA shop; ALTER DATABASE postgres SET TimeZone = 'Asia/Kolkata';
        CREATE VIEW shop."All Types" AS SELECT 9007199254740993 AS id, 7::int2 AS small,
          true AS yes, 0.1::real AS narrow, 471220.625::real AS tie, 'ab'::char(3) AS padded,
          1e23::float8 AS wide, 19.90::amount AS price,
          '\x00ff'::bytea AS raw, '2024-01-02 03:04:05.25+00'::timestamptz AS at,
          '9999-12-31 23:59:59'::timestamp AS never, '2024-01-02'::date AS day,
          '03:04:05'::time AS clock, '{"b": 1.0, "a": "é"}'::jsonb AS doc, 'calm'::mood AS mood,
          'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid AS "we""ird", NULL::int AS absent"#,
    );
    let copy = r#"CREATE TABLE theories AS SELECT 9007199254740993 AS id, 7 AS small, 1 AS yes,
        0.1 AS narrow, 471220.62 AS tie, 'ab ' AS padded,
        1e23 AS wide, 19.9 AS price, x'00ff' AS raw, '2024-01-02 03:04:05.250' AS at,
        '9999-12-31T23:59:59Z' AS never, '2024-01-02' AS day, '03:04:05' AS clock,
        '{"a":"\u00e9","b":1}' AS doc, 'calm' AS mood,
        'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' AS "we""ird", NULL AS absent"#;
    let view = r#"shop."All Types""#;
    dir.write(
        "a.json",
        server.sql(&format!("SELECT json_agg(t) FROM {view} t")),
    );
    dir.write(
        "a.csv",
        server.sql(&format!("COPY (TABLE {view}) TO STDOUT CSV HEADER")),
    );
    let sources = [
        server.source(view),
        database(&dir, "sqlite", copy),
        source("json", "json", json!({"path": "a.json"})),
        source("csv", "csv", json!({"path": "a.csv"})),
    ];
    for some in [&sources[..3], &sources] {
        declare(&dir, json!({}), some);
        check(&dir, &["--detail"]).ok();
    }

    server.sql(
        "CREATE VIEW more AS SELECT 1 AS id, ARRAY[1, 2] AS list, '\"a\"'::jsonb AS word,
         1.00000000000000000001 AS x",
    );
    declare(
        &dir,
        json!({}),
        &[server.source("more"), sources[2].clone()],
    );
    for (last, code) in [(1, 0), (2, 1)] {
        dir.write(
            "a.json",
            format!(r#"{{"id":1,"list":[1,2],"word":"a","x":1.0000000000000000000{last}}}"#),
        );
        check(&dir, &[]).exits(code);
    }
    dir.write(
        "a.csv",
        server.sql("COPY (TABLE more) TO STDOUT CSV HEADER"),
    );
    declare(
        &dir,
        json!({}),
        &[server.source("more"), sources[3].clone()],
    );
    check(&dir, &[]).ok();

    let mut twin = with(
        server.source("public.MORE"),
        "url",
        server.url().replace("127.0.0.1", "localhost"),
    );
    twin["name"] = "twin".into();
    declare(&dir, json!({}), &[server.source("more"), twin]);
    check(&dir, &[]).exits(3).says("the very same data");
}

#[test]
#[ignore = "interop: needs PostgreSQL"]
fn what_cannot_be_read_whole_is_unchecked_with_its_cause() {
    let server = Server::start();
    server.sql(
        "CREATE TABLE shapes (id int, name text, at point); CREATE TABLE written (id int);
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
        (
            table("shapes"),
            "the column 'at' has the type point, which has no rule",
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
        (at("host=127.0.0.1".into()), "is not a PostgreSQL URL"),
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
    alone(with(table("shapes"), "columns", json!(["name"]))).ok();
}

#[test]
#[ignore = "interop: needs PostgreSQL"]
fn tls_is_as_strict_as_the_url_asks_and_no_password_is_told() {
    const PASSWORD: &str = "s3cret/with@marks?";
    let (server, dir) = (Server::start(), Dir::ledger());
    server.sql(&format!(
        "CREATE TABLE items AS SELECT 1 AS id; CREATE USER reader PASSWORD '{PASSWORD}';
         CREATE USER by_certificate; GRANT SELECT ON items TO PUBLIC"
    ));
    let attempt = |login: &str, options: &str, password: &str| {
        let options = options.replace("./", &format!("{}/", server.dir.path.display()));
        let port = server.port;
        let url = format!("postgresql://{login}:{port}/postgres?hostaddr=127.0.0.1&{options}");
        let source = with(server.source("items"), "url", "${DB_URL}");
        declare(
            &dir,
            json!({"min_sources": 1}),
            &[with(source, "password", "${DB_PASSWORD}")],
        );
        let mut command = dir.command(crate::sandbox::BINARY);
        command.env("DB_URL", url).env("DB_PASSWORD", password);
        Run::of(command.arg("check")).never_says("s3cret")
    };
    let (named, unnamed) = ("reader@localhost", "reader@127.0.0.1");
    let (untrusted, refused) = (
        Some("certificate is not trusted"),
        Some("refused the login"),
    );
    for (login, options, cause) in [
        (named, "", None),
        (unnamed, "sslmode=require", None),
        (unnamed, "sslmode=verify-ca&sslrootcert=./ca.crt", None),
        (named, "sslmode=verify-full&sslrootcert=./ca.crt", None),
        (
            "by_certificate@localhost",
            "sslcert=./client.crt&sslkey=./client.key",
            None,
        ),
        (
            unnamed,
            "sslmode=verify-full&sslrootcert=./ca.crt",
            untrusted,
        ),
        (
            named,
            "sslmode=require&sslrootcert=./other-ca.crt",
            untrusted,
        ),
        (named, "sslmode=verify-full", untrusted),
        (named, "sslrootcert=system", untrusted),
        (named, "sslmode=disable", refused),
        (named, "sslmode=verify_full", Some("unknown sslmode")),
        (
            "reader:s3cret@x@localhost",
            "",
            Some("is not a PostgreSQL URL"),
        ),
    ] {
        let run = attempt(login, options, PASSWORD);
        match cause {
            None => run.ok(),
            Some(cause) => run.exits(3).says(cause),
        };
    }
    attempt(named, "", "s3cret, but wrong")
        .exits(3)
        .says("refused the login");
    dir.meta(&["export"])
        .ok()
        .never_says("s3cret")
        .never_says("reader");
}
