//! The server keeps its own promises: those of its descriptions, and the
//! contract in this project's registry.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Dir, Run};

pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// A ledger, and two copies of a table that differ.
pub fn project() -> Dir {
    let dir = Dir::ledger();
    dir.meta(&["append", "claim", "-m", "too early"]).ok();
    let source = |name: &str, rows: &str| {
        let path = format!("{name}.db");
        let sql = format!("CREATE TABLE theories (id, body); INSERT INTO theories VALUES {rows}");
        let database = rusqlite::Connection::open(dir.path.join(&path)).unwrap();
        database.execute_batch(&sql).unwrap();
        let schema = json!({"id": "int"});
        let config = json!({"path": path, "input_schema": schema, "output_schema": schema});
        json!({"name": name, "object": "catalog", "kind": "sqlite", "config": config})
    };
    let sources = [source("a", "(1, 'x'), (2, 'y')"), source("b", "(1, 'z')")];
    let registry = json!({"version": 1, "objects": {"catalog": {}}, "sources": sources});
    dir.write("config/sources.yaml", format!("{registry:#}"));
    add_suite(&dir);
    dir
}

/// A suite of one test, which fails.
pub fn add_suite(dir: &Dir) {
    let suites = fs::read(format!("{PROJECT}/config/self-audit-suites.yaml"));
    dir.write("config/suites.yaml", suites.unwrap());
}

/// Calls that succeed in [`project`], and bring out the fields that are not always there.
pub fn every_call() -> Vec<Value> {
    let call = |name: &str, arguments: Value| json!({"name": name, "arguments": arguments});
    let claim = json!({"kind": "claim", "payload": {"summary": "through the server"}});
    let detail = json!({"object_name": "catalog", "detail": true});
    vec![
        call("meta_list_sources", json!({})),
        call("meta_check_coherence", detail),
        call("meta_check_coherence", json!({"object_name": "catalog"})),
        call("meta_compare", json!({"source_a": "a", "source_b": "b"})),
        call(
            "meta_compose",
            json!({"from_source": "a", "to_source": "b"}),
        ),
        call("meta_run_tests", json!({})),
        call("meta_audit", json!({})),
        call("ledger_append", claim),
        call("ledger_retract", json!({"entry": "1", "reason": "wrong"})),
        call("ledger_query", json!({})),
        call("ledger_query", json!({"limit": 1})),
        call("ledger_verify", json!({})),
    ]
}

/// A `PATH` on which `git-meta mcp` answers through a proxy that edits each line with sed.
pub fn path_with_proxy(dir: &Dir, edit: &str) -> String {
    let proxy = dir.sibling("proxy");
    let script = format!(
        r#"#!/bin/sh
[ "$1" = mcp ] || exec '{BINARY}' "$@"
'{BINARY}' "$@" | while IFS= read -r line; do printf '%s\n' "$line" | sed '{edit}'; done
"#
    );
    // Written by a child: a file that this process holds open may be busy when it is run.
    let install = ["-c", "cat >git-meta && chmod +x git-meta"];
    Run::with_input(proxy.command("sh").args(install), script.as_bytes()).ok();
    let inherited = std::env::var("PATH").unwrap();
    format!("{}:{inherited}", proxy.path.display())
}

/// The server's tools, and its result for each call.
fn converse(server: &mut Command, calls: &[Value]) -> (Vec<Value>, Vec<Value>) {
    let server = server.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = server.spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut id = 0;
    let mut ask = |method: &str, params: &Value| {
        id += 1;
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        writeln!(input, "{request}").unwrap();
        let mut reply: Value = serde_json::from_str(&output.next().unwrap().unwrap()).unwrap();
        assert!(reply["result"].is_object(), "{reply}");
        if method == "initialize" {
            let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
            writeln!(input, "{ready}").unwrap();
        }
        reply["result"].take()
    };
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    ask("initialize", &hello);
    let tools = ask("tools/list", &json!({}))["tools"].take();
    let results = calls.iter().map(|call| ask("tools/call", call)).collect();
    drop(input);
    server.wait().unwrap();
    (serde_json::from_value(tools).unwrap(), results)
}

fn keys_within(value: &Value) -> BTreeSet<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(keys_within).collect(),
        Value::Object(members) => {
            let deeper = members.values().flat_map(keys_within);
            members.keys().cloned().chain(deeper).collect()
        }
        _ => BTreeSet::new(),
    }
}

/// Each `tool: field` that a description names, in backticks, and no result has.
fn broken_promises(server: &mut Command) -> Vec<String> {
    let calls = every_call();
    let (tools, results) = converse(server.arg("mcp"), &calls);
    assert!(!tools.is_empty());
    let mut broken = Vec::new();
    for tool in &tools {
        let name = tool["name"].as_str().unwrap();
        let own = calls.iter().zip(&results);
        let real: BTreeSet<String> = own
            .filter(|(call, _)| call["name"] == name)
            .flat_map(|(_, result)| keys_within(&result["structuredContent"]))
            .collect();
        let description = tool["description"].as_str().unwrap();
        let named: BTreeSet<&str> = description.split('`').skip(1).step_by(2).collect();
        assert!(!named.is_empty(), "{name} names no field");
        let absent = named.into_iter().filter(|field| !real.contains(*field));
        broken.extend(absent.map(|field| format!("{name}: {field}")));
    }
    broken
}

#[test]
fn every_field_that_a_description_names_is_in_the_output() {
    assert_eq!(broken_promises(&mut project().command(BINARY)), [""; 0]);
}

#[test]
fn a_description_that_promises_another_field_is_noticed() {
    let dir = project();
    let path = path_with_proxy(&dir, "s/`composable`/`verdict`/");
    let broken = broken_promises(dir.command("git-meta").env("PATH", path));
    assert_eq!(broken, ["meta_compose: verdict"]);
}

/// The self-audit, on a copy of its files.
fn audit(dir: &Dir) -> Command {
    for file in [
        "config/sources.yaml",
        "config/self-audit.yaml",
        "config/self-audit-suites.yaml",
        "scripts/scratch-server",
    ] {
        dir.write(file, fs::read(format!("{PROJECT}/{file}")).unwrap());
    }
    let mut command = dir.command(BINARY);
    command.args(["check", "--no-record", "--json"]);
    command
}

#[test]
fn the_self_audit_covers_every_tool_and_passes_without_a_warning() {
    let dir = Dir::ledger();
    let before = dir.tip();
    let reports = Run::of(audit(&dir).args(["--fail-on", "warning"])).ok();
    let reports = reports.json_lines();
    let (tools, _) = converse(dir.command(BINARY).arg("mcp"), &[]);
    let audited: BTreeSet<_> = reports.iter().map(|it| it["object"].as_str()).collect();
    assert_eq!(
        audited,
        tools.iter().map(|it| it["name"].as_str()).collect()
    );
    assert_eq!(dir.tip(), before, "the audit wrote to the real ledger");
}

#[test]
fn renaming_one_output_field_fails_the_self_audit() {
    let dir = Dir::repo();
    // The output schema is renamed too, so only the registry's contract can notice.
    let path = path_with_proxy(&dir, r#"s/"status"/"verdict"/g"#);
    let run = Run::of(audit(&dir).env("PATH", path)).exits(1);
    let run = run.says("expected fields missing from payload: ['status']");
    let reports = run.json_lines().into_iter();
    let failed = reports.filter(|report| report["status"] == "contract_mismatch");
    let failed: Vec<Value> = failed.map(|report| report["object"].clone()).collect();
    assert_eq!(failed, ["meta_check_coherence", "meta_compare"]);
}
