use super::*;
use crate::sandbox::BINARY;

fn last_payload(dir: &Dir) -> Value {
    let body = dir.git(&["log", "-1", "--format=%b", "meta-ledger"]);
    serde_json::from_str::<Value>(&body).unwrap()["payload"].take()
}

fn subjects(dir: &Dir) -> String {
    dir.git(&["log", "--format=%s", "meta-ledger"])
}

#[test]
#[ignore = "slow"]
fn the_verdict_is_the_report_and_its_subject_shows_a_weak_basis() {
    let dir = Dir::ledger();
    let a = database(&dir, "a", &theories(3, ""));
    declare(
        &dir,
        json!({}),
        &[a, server("api", json!({"total": 3})), placeholder()],
    );
    let mut report = dir.meta(&["check", "--json"]).exits(3).json();
    assert_eq!(
        subjects(&dir),
        "verdict 1: catalog coherent count only, 1 unchecked\ngenesis 0"
    );
    let payload = last_payload(&dir);
    report["registryDigest"] = payload["registryDigest"].clone();
    report["lookedAt"] = json!({"folder": ["."]});
    report["minBasis"] = "content".into();
    report["outcome"] = "unverified".into();
    report["summary"] = "count only, 1 unchecked".into();
    // `printf %s total | sha256sum`
    let keys = json!(["sha256:11239872d178729acc9e5aeaf7fc001a"]);
    report["sources"][1]["fingerprint"]["source_payload_keys"] = keys;
    assert_eq!(payload, report);
}

#[test]
fn the_digest_follows_the_objects_definition_and_nothing_else() {
    let dir = Dir::ledger();
    let digest = |registry: &str| {
        dir.write("config/sources.yaml", registry);
        dir.meta(&["check", "a"]).exits(3);
        last_payload(&dir)["registryDigest"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let strict = digest("objects: {a: {expected_fields: {x: int, y: int}}}");
    assert_eq!(
        strict,
        digest("# a note\nobjects:\n  b:\n  a: {expected_fields: {y: int, x: int}}")
    );
    assert_ne!(strict, digest("objects: {a: {expected_fields: {x: int}}}"));
    let source = "sources: [{name: s, object: a, kind: unreachable_placeholder}]";
    assert_ne!(
        digest("objects: {a: }"),
        digest(&format!("objects: {{a: }}\n{source}"))
    );
}

#[test]
#[ignore = "slow"]
fn rows_ids_variables_stderr_and_paths_stay_out_of_the_ledger() {
    let dir = Dir::ledger();
    let a = database(&dir, "a", &rows("(1, 'secret body'), ('secret id', '')"));
    let noisy = json!({"command": "sh", "args": ["-c", "echo secret stderr >&2"]});
    let sources = [
        a,
        database(&dir, "b", &rows("(1, '')")),
        source(
            "table",
            "sqlite",
            json!({"path": "a.db", "table": "${WORD}"}),
        ),
        source(
            "file",
            "sqlite",
            json!({"path": dir.path.join("${WORD}.db")}),
        ),
        source("command", "mcp_stdio", json!({"command": "./${WORD}"})),
        source("noisy", "mcp_stdio", noisy),
        with(server("tool", json!({})), "tool", "${WORD}"),
        with(
            placeholder(),
            "reason",
            format!("only at {}", dir.path.display()),
        ),
    ];
    declare(&dir, json!({}), &sources);
    Run::of(
        dir.command(BINARY)
            .args(["check", "--detail"])
            .env("WORD", "secret-word"),
    )
    .exits(1)
    .says("secret id")
    .says("secret-word.db")
    .says("secret stderr");
    let recorded = last_payload(&dir).to_string();
    assert!(recorded.contains("the database file does not exist"));
    assert!(!recorded.contains("secret"), "{recorded}");
    assert!(!recorded.contains(dir.path.to_str().unwrap()), "{recorded}");
}

#[test]
#[ignore = "slow"]
fn servers_cannot_make_a_verdict_too_large_to_record() {
    let dir = Dir::ledger();
    let key = |n| (format!("{n}{}", "🙂".repeat(150)), json!(u64::MAX));
    let mut payload: Value = (0..120).map(key).collect();
    payload["latestTheoryId"] = "x".repeat(5000).into();
    let sources: Vec<_> = (0..16)
        .map(|n| server(&format!("s{n}"), payload.clone()))
        .collect();
    let expected = Vec::from_iter((200..300).map(|n| key(n).0));
    declare(&dir, json!({"expected_fields": expected}), &sources);
    dir.meta(&["check"]).ok().says("and 21 more (undocumented)");
    assert_eq!(last_payload(&dir)["abridged"], true);
}

#[test]
fn an_unknown_object_is_an_error_and_is_not_recorded() {
    let dir = Dir::ledger();
    declare(&dir, json!({}), &[]);
    let run = dir
        .meta(&["check", "--json", "catalgo", "catalog"])
        .exits(2);
    let reports = run.says("did you mean 'catalog'?").json_lines();
    assert_eq!(reports[0]["status"], "unknown_object");
    assert_eq!(subjects(&dir), "verdict 1: catalog no_sources\ngenesis 0");
}

#[test]
fn without_a_ledger_nothing_is_run_and_both_ways_out_are_named() {
    for (dir, code) in [(Dir::repo(), 3), (Dir::empty(), 2)] {
        let marker = dir.path.join("ran");
        let touch = json!({"command": "touch", "args": [marker]});
        declare(&dir, json!({}), &[source("a", "mcp_stdio", touch)]);
        dir.meta(&["check"])
            .exits(code)
            .says("git meta init")
            .says("--no-record");
        assert!(!marker.exists());
        check(&dir, &[]).exits(3);
        assert!(marker.exists());
    }
}
