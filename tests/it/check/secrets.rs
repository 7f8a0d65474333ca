//! Passwords and tokens reach the source, and nothing else.

use super::http::remote;
use super::http_server::{Request, Server, as_json, reply};
use super::*;
use crate::sandbox::BINARY;

const TOKEN: &str = "zq9Xk/wv7+Jm@41-tail";
const ENCODED: &str = "zq9Xk%2Fwv7%2BJm%4041-tail";

/// Runs `git meta` with `V` set, and holds its output to the rule.
#[track_caller]
fn run(dir: &Dir, value: &str, args: &[&str]) -> Run {
    let run = Run::of(dir.command(BINARY).args(args).env("V", value));
    run.never_says("zq9X").never_says("-tail")
}

fn with_token(server: &Server) -> Value {
    with(
        remote(&server.url),
        "headers",
        json!({"Authorization": "Bearer ${V}"}),
    )
}

#[test]
fn an_error_page_cannot_repeat_a_token() {
    let server = Server::http(|seen| {
        reply(
            401,
            "",
            &format!("{} {ENCODED}", seen.header("authorization")),
        )
    });
    let dir = Dir::ledger();
    declare(&dir, json!({}), &[with_token(&server)]);
    for args in [
        &["check", "--json"][..],
        &["check"],
        &["sources"],
        &["contract", "pin", "api"],
    ] {
        run(&dir, TOKEN, args).says("Bearer ${V} ${V}");
    }
    assert_eq!(
        server.requests()[0].header("authorization"),
        format!("Bearer {TOKEN}")
    );
    run(&dir, TOKEN, &["export"]).ok().says("HTTP 401");
}

#[test]
fn a_password_inside_a_url_is_hidden_in_each_form() {
    let echo = |seen: &Request| format!("{TOKEN} {ENCODED} {}", seen.header("authorization"));
    let server = Server::http(move |seen| reply(500, "", &echo(seen)));
    let dir = Dir::repo();
    declare(&dir, json!({}), &[remote("${V}")]);
    let url = server.url.replace("//", &format!("//me:{ENCODED}@"));
    run(&dir, &url, &["sources"]).says("${V} ${V} Basic ***");
}

#[test]
fn names_and_ids_cannot_repeat_a_token() {
    let long = format!("{}{TOKEN}", "x".repeat(90));
    let payload = json!({"total": 3, "latestTheoryId": long, TOKEN: 1, "inner": {TOKEN: 2}});
    let server = Server::http(move |seen| as_json(seen.message(TOKEN, &payload)));
    let dir = Dir::ledger();
    let object =
        json!({"expected_fields": {"total": "int", "inner": {"a": "int"}}, "min_sources": 1});
    declare(&dir, object, &[with_token(&server)]);
    run(&dir, TOKEN, &["contract", "pin", "api"]).ok();
    run(&dir, TOKEN, &["check", "--json"])
        .ok()
        .says("x${V}…")
        .says("['${V}'")
        .never_says("pinned");
    run(&dir, TOKEN, &["sources"]).ok();
    run(&dir, TOKEN, &["export"]).ok().says("${V}");
}

#[test]
fn stderr_cannot_repeat_a_token_even_where_it_is_cut() {
    let dir = Dir::repo();
    for padding in [0, 1988] {
        let script = format!(r#"printf '%s%{padding}s' "$T" "" >&2; exit 1"#);
        let config = json!({"command": "sh", "args": ["-c", script], "env": {"T": "${V}"}});
        declare(&dir, json!({}), &[source("cli", "command", config)]);
        run(&dir, TOKEN, &["sources"]).exits(3).says("${V}");
    }
}

#[test]
fn hiding_changes_no_verdict() {
    let dir = Dir::repo();
    for value in ["3", "total", "latestTheoryId", TOKEN] {
        let payload = json!({"total": 3, "latestTheoryId": value});
        let named = with(server("a", payload.clone()), "env", json!({"MODE": "${V}"}));
        let object = json!({"expected_fields": ["total", "latestTheoryId"], "contract": "enforce"});
        declare(&dir, object, &[named, server("b", payload)]);
        let report = run(&dir, value, &["check", "--no-record", "--json"])
            .ok()
            .json();
        let shown = if value == TOKEN { "${V}" } else { value };
        assert_eq!(report["sources"][1]["fingerprint"]["latest_id"], shown);
    }
}

#[test]
fn a_credential_that_is_written_out_gets_a_warning_without_it() {
    let (dir, server) = (Dir::repo(), Server::http(Request::answer));
    let sources = |secret: &str| {
        let headers = |name: &str| with(remote(&server.url), "headers", json!({name: secret}));
        [
            remote(&server.url.replace("//", &format!("//me:{secret}@"))),
            remote(&format!("{}?api_key={secret}", server.url)),
            headers("Authorization"),
            headers("X-Api-Key"),
            with(remote(&server.url), "password", secret),
        ]
    };
    let warning = "of source 'api' holds a password or token";
    for (literal, named) in sources(ENCODED).into_iter().zip(sources("${V}")) {
        declare(&dir, json!({}), &[literal]);
        run(&dir, "", &["sources"]).ok().says(warning);
        declare(&dir, json!({}), &[named]);
        run(&dir, ENCODED, &["sources"]).ok().never_says(warning);
    }
}

#[test]
fn a_mistake_in_the_registry_quotes_no_credential() {
    let dir = Dir::repo();
    for config in [
        "'x://me:zq9X@db'",
        "{url: x, headers: 'Authorization: Bearer zq9X'}",
        "{url: x, headers: {Authorization:Bearer zq9X}}",
        "{url: x, headers: {Authorization: Bearer zq9X${V}}}",
        "{url: 'x://me:zq9X${@db'}",
        "{url: x, password:zq9X, timeout_sec: 1}",
    ] {
        let source = format!("{{name: api, object: a, kind: mcp_http, config: {config}}}");
        dir.write(
            "config/sources.yaml",
            format!("objects: {{a: {{}}}}\nsources: [{source}]"),
        );
        run(&dir, "", &["sources"]).says("line 2");
    }
}
