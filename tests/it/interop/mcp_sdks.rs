//! The official SDKs as clients of `git meta mcp`. Each holds every result
//! against its tool's output schema, and fails if it does not fit.
#![cfg(unix)]

use std::process::Command;

use serde_json::{Value, json};

use super::tools;
use crate::sandbox::{Dir, Run};
use crate::self_audit::{PROJECT, every_call, path_with_proxy, project};

/// The first version of the protocol that has no handshake.
const STATELESS: &str = "2026-07-28";

fn python(dir: &Dir) -> Command {
    let mut client = dir.command(tools().join("mcp_python/bin/python"));
    client.arg(format!("{PROJECT}/scripts/mcp-clients/client.py"));
    client
}

fn typescript(dir: &Dir) -> Command {
    let built = dir.sibling("client").path;
    let mut build = dir.command(format!("{PROJECT}/scripts/mcp-clients/build"));
    Run::of(build.arg(&built).env("GIT_META_TEST_TOOLS", tools())).ok();
    let mut client = dir.command("node");
    client.arg(built.join("client.mjs"));
    client
}

/// Returns the protocol version that the client and the server agreed on.
fn calls_every_tool(client: fn(&Dir) -> Command, mode: &str) -> Value {
    let dir = project();
    let good = every_call();
    let bad = json!({"name": "ledger_append", "arguments": {"kind": "genesis", "payload": {}}});
    let calls = json!([vec![bad], good.clone()].concat());
    let seen = Run::of(client(&dir).args([mode, &calls.to_string()]));
    let seen = seen.ok().json();

    let (refusal, results) = seen["results"].as_array().unwrap().split_first().unwrap();
    assert_eq!(refusal["isError"], true, "{refusal}");
    assert_eq!(results.len(), good.len());
    for result in results {
        assert_ne!(result["isError"], true, "{result}");
        assert!(result["structuredContent"].is_object(), "{result}");
    }
    let listed = seen["tools"].as_array().unwrap();
    assert_eq!(listed.len(), 10);
    for tool in listed {
        assert_eq!(tool["outputSchema"]["type"], "object", "{tool}");
        assert!(good.iter().any(|call| call["name"] == tool["name"]));
    }
    dir.meta(&["log"]).ok().says("through the server");
    dir.meta(&["verify"]).ok();
    seen["protocol"].clone()
}

/// Shows that acceptance by this client means something.
fn refuses_a_result_of_the_wrong_type(client: fn(&Dir) -> Command) {
    let dir = project();
    let path = path_with_proxy(&dir, r#"s/"ok":true/"ok":"yes"/g"#);
    let calls = json!([{"name": "ledger_verify", "arguments": {}}]).to_string();
    let run = Run::of(client(&dir).args(["legacy", &calls]).env("PATH", path));
    run.exits(1).says("tructured content");
}

#[test]
#[ignore = "interop: needs the Python SDK"]
fn the_python_sdk_calls_every_tool() {
    assert_eq!(calls_every_tool(python, "auto"), STATELESS);
    assert_ne!(calls_every_tool(python, "legacy"), STATELESS);
    refuses_a_result_of_the_wrong_type(python);
}

#[test]
#[ignore = "interop: needs the TypeScript SDK"]
fn the_typescript_sdk_calls_every_tool() {
    assert_eq!(calls_every_tool(typescript, "auto"), STATELESS);
    assert_ne!(calls_every_tool(typescript, "legacy"), STATELESS);
    calls_every_tool(typescript, "v1");
    refuses_a_result_of_the_wrong_type(typescript);
}
