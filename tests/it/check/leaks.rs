//! No text from a row or a payload, and no token, enters the ledger.

use super::*;

/// `printf %s private | sha256sum`
const PRIVATE: &str = "sha256:715dc8493c36579a5b116995100f635e";
const WARNING: &str = "holds a password or token";

fn printing(dir: &Dir, name: &str, payload: Value) -> Value {
    dir.write(name, payload.to_string());
    source(name, "command", json!({"command": "cat", "args": [name]}))
}

fn recorded(dir: &Dir) -> Value {
    dir.meta(&["log", "-n", "1", "--json"]).ok().json()["payload"].take()
}

#[test]
fn a_latest_id_or_time_stays_only_if_it_is_a_number_or_a_time() {
    let dir = Dir::ledger();
    for (value, kept) in [
        ("private", PRIVATE),
        ("412", "412"),
        ("2026-02-01 10:00:00", "2026-02-01 10:00:00"),
    ] {
        let table = format!(
            "DROP TABLE IF EXISTS theories;
             CREATE TABLE theories AS SELECT 1 AS id, 2 AS body, '{value}' AS updated_at"
        );
        let sources = [
            database(&dir, "a", &table),
            printing(&dir, "b", json!({"total": 1, "latestTheoryId": value})),
            printing(&dir, "c", json!({"total": 1, "latestTheoryId": 7})),
        ];
        declare(&dir, json!({}), &sources);
        dir.meta(&["check"]).exits(1).says(value);
        let verdict = recorded(&dir);
        let sources = &verdict["sources"];
        assert_eq!(sources[0]["fingerprint"]["latest_timestamp"], kept);
        assert_eq!(sources[1]["fingerprint"]["latest_id"], kept);
        assert_eq!(
            verdict["divergence"]["disagreements"],
            json!([{"field": "latest_id", "values": {"b": kept, "c": "7"}}])
        );
    }
    dir.meta(&["export"]).ok().never_says("private");
    dir.meta(&["status"]).exits(1).says("divergent");
    dir.meta(&["report"]).says("divergent");
}

#[test]
fn a_payloads_keys_are_shown_here_and_recorded_as_digests() {
    let dir = Dir::ledger();
    let payload = json!({"private": 1, "page": {"size": "x", "private-too": 2}});
    let schema = json!({"properties": {"page": {"additionalProperties": {"type": "null"}}}});
    let tool = json!({"name": "get_kernel_status", "inputSchema": {}, "outputSchema": schema});
    let args = json!(["--payload", payload.to_string(), "--tool", tool.to_string()]);
    let object = json!({"expected_fields": {"total": "int", "page": {"size": "int"}}});
    declare(&dir, object, &[with(server("api", payload), "args", args)]);
    dir.meta(&["check"])
        .says("['page.private-too', 'private']")
        .says("at '/page/private-too'");
    dir.meta(&["export"])
        .never_says("private")
        .says("missing from payload: ['total']")
        .says("field 'page.size' is str, expected int")
        .says("of its outputSchema at 'sha256:")
        .says("not in expected: ['sha256:");
    let verdict = recorded(&dir);
    let keys = &verdict["sources"][0]["fingerprint"]["source_payload_keys"];
    for names in [keys, &verdict["findings"][1]["fields"]] {
        assert!(names.as_array().unwrap().contains(&json!(PRIVATE)));
    }
}

#[test]
fn a_name_that_only_one_file_has_is_not_recorded() {
    let dir = Dir::ledger();
    dir.write("a.json", r#"[{"id": 1, "price": 2, "private": 2}]"#);
    let table = "CREATE TABLE theories AS SELECT 1 AS id, 2 AS price, 3 AS stock";
    let sources = [
        source("a", "json", json!({"path": "a.json"})),
        database(&dir, "b", table),
    ];
    declare(&dir, json!({}), &sources);
    dir.meta(&["check"]).exits(1).says("['price', 'private']");
    declare(
        &dir,
        json!({}),
        &sources.map(|it| with(it, "columns", json!(["price"]))),
    );
    dir.meta(&["check"]).ok();
    let ledger = dir.meta(&["export"]).never_says("private");
    ledger.says(PRIVATE).says(r#"["price","stock"]"#);
}

/// A source that fails, and repeats the token `zq9X-4711` as it does.
fn failing(args: &[&str], env: Value) -> Value {
    let args = [&["fail.sh"], args].concat();
    source(
        "a",
        "command",
        json!({"command": "sh", "args": args, "env": env}),
    )
}

#[test]
fn a_token_written_out_for_a_program_is_hidden_and_warned_of() {
    let dir = Dir::repo();
    dir.write("fail.sh", "echo refused zq9X-4711 >&2; exit 1");
    let arguments: &[&[&str]] = &[
        &["--token", "zq9X-4711"],
        &["--api-key=zq9X-4711"],
        &["-u", "ann:zq9X-4711"],
        &["-H", "Authorization: Bearer zq9X-4711"],
        &["--header=X-Api-Key: zq9X-4711"],
        &["https://me:zq9X-4711@db.example/x"],
        &["--url=https://db.example/x?a=1&token=zq9X-4711"],
        &["host=db password=zq9X-4711 user=me"],
        &["host=db password = 'zq9X-4711'"],
        &["Server=db;Pwd=zq9X-4711;"],
        &["-d", r#"{"login": {"password": "zq9X-4711"}}"#],
        &["-c", "PGPASSWORD=zq9X-4711 psql | jq ."],
        &["-c", r#"curl -H "Authorization: token zq9X-4711" x"#],
        &["-c", "curl https://a.example; curl -u me:zq9X-4711 x"],
        &["-c", r#"ssh db "tool --password 'zq9X-4711'""#],
        &["-c", r#"tool --secret="zq9X-4711"|jq ."#],
        &["mysql", "-pzq9X-4711"],
    ];
    let variables = [
        json!({"API_TOKEN": "zq9X-4711"}),
        json!({"MYSQL_PWD": "zq9X-4711"}),
        json!({"DATABASE": "postgres://me:zq9X-4711@db/app"}),
        json!({"OPTIONS": "-v --token zq9X-4711"}),
    ];
    let in_arguments = arguments.iter().map(|args| failing(args, json!({})));
    for source in in_arguments.chain(variables.map(|env| failing(&[], env))) {
        eprintln!("{source}");
        declare(&dir, json!({}), &[source]);
        let run = check(&dir, &[]).exits(3);
        run.says("refused ***").says(WARNING).never_says("zq9X");
    }
}

#[test]
fn what_only_sounds_like_a_token_raises_no_alarm() {
    let dir = Dir::repo();
    dir.write("fail.sh", r#"echo '{"total": 1, "basic": 2}'"#);
    let args = [
        ["--sort-key", "total"],
        ["--auth", "basic"],
        ["--no-password", "total"],
        ["--token-file", "total"],
        ["--private-key", "/etc/ssl/app"],
        ["--token", "${PATH}"],
        ["--password", "--verbose"],
        [
            "-c",
            r#"curl -H "Authorization: Bearer $TOKEN" --token "$(cat t)""#,
        ],
    ];
    let env = json!({"PRIMARY_KEY": "total", "AUTH_MODE": "total", "USE_AUTH": "true"});
    let object =
        json!({"expected_fields": ["total", "basic"], "contract": "enforce", "min_sources": 1});
    declare(&dir, object, &[failing(args.as_flattened(), env)]);
    check(&dir, &[]).ok().never_says(WARNING).never_says("***");
}
