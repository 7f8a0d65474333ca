//! A pin of one release of somebody else's server, against another release.
#![cfg(unix)]

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::{Value, json};

use super::tools;
use crate::mcp_client::{CHECK, register};
use crate::sandbox::Dir;

type Tools = BTreeMap<String, Value>;

fn release(folder: &str) -> PathBuf {
    let program = (tools().join(folder)).join("node_modules/.bin/mcp-server-everything");
    assert!(program.exists(), "{folder} is absent: run .ci/install");
    program
}

/// Asks the server itself, with none of the product's code.
fn listed_by(dir: &Dir, program: &Path) -> Tools {
    let mut command = dir.command(program);
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = command.stderr(Stdio::null()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut send = |mut message: Value| {
        message["jsonrpc"] = json!("2.0");
        writeln!(input, "{message}").unwrap();
    };
    let mut result = || loop {
        let message: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        if message.get("method").is_none() {
            return message["result"].clone();
        }
    };
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    send(json!({"id": 1, "method": "initialize", "params": hello}));
    result();
    send(json!({"method": "notifications/initialized"}));
    send(json!({"id": 2, "method": "tools/list"}));
    let page = result();
    server.kill().unwrap();
    server.wait().unwrap();

    assert_eq!(page["nextCursor"], Value::Null);
    let named = |tool: &Value| (tool["name"].as_str().unwrap().to_owned(), tool.clone());
    page["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(named)
        .collect()
}

/// The findings that a pin of `before` at `seq` should give, in the order of the names.
fn changes(before: &Tools, after: &Tools, seq: &Value) -> Vec<Value> {
    let names: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let change = |name: &String| {
        let mut finding = json!({"source": "api", "tool": name, "since_seq": seq});
        finding["type"] = json!(match (before.get(name), after.get(name)) {
            (Some(old), Some(new)) => {
                let mut parts = vec!["description", "inputSchema", "outputSchema"];
                parts.retain(|part| old[part] != new[part]);
                parts.first()?;
                finding["parts"] = json!(parts);
                "tool_changed"
            }
            (None, _) => "tool_added",
            (_, None) => "tool_removed",
        });
        Some(finding)
    };
    names.into_iter().filter_map(change).collect()
}

fn findings(dir: &Dir) -> Vec<Value> {
    let report = dir.meta(CHECK).json();
    assert_eq!(report["sources"][0]["reachable"], true, "{report}");
    let mut findings = report["findings"].as_array().unwrap().clone();
    findings.sort_by_key(|finding| finding["tool"].as_str().map(str::to_owned));
    findings
}

fn switch_to(dir: &Dir, program: &Path) {
    let args = json!({"location": "Chicago"});
    let config = json!({"command": program, "tool": "get-structured-content", "tool_args": args});
    register(dir, config);
}

#[test]
#[ignore = "interop: needs two releases of @modelcontextprotocol/server-everything"]
fn names_just_the_tools_that_differ_between_two_releases() {
    let (earlier, later) = (release("mcp_everything_earlier"), release("mcp_everything"));
    let dir = Dir::ledger();
    switch_to(&dir, &earlier);
    for (pinned, checked) in [(&earlier, &later), (&later, &earlier)] {
        let pin = ["contract", "pin", "api", "--reason", "reviewed", "--json"];
        let seq = &dir.meta(&pin).ok().json()["seq"];
        assert_eq!(findings(&dir), [Value::Null; 0]);

        let (before, after) = (listed_by(&dir, pinned), listed_by(&dir, checked));
        let expected = changes(&before, &after, seq);
        // Neither naming every tool nor naming none may pass.
        assert!((1..before.len()).contains(&expected.len()), "{expected:?}");
        switch_to(&dir, checked);
        assert_eq!(findings(&dir), expected);
    }
}
