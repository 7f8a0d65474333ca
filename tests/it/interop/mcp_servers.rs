//! `check` against MCP servers that other people wrote.
#![cfg(unix)]

use serde_json::{Value, json};

use super::tools;
use crate::mcp_client::cleanup::Lifeline;
use crate::mcp_client::{CHECK, assert_unreachable, fingerprint};
use crate::sandbox::{Dir, Run};

const EVERYTHING: &str = "mcp_everything/node_modules/.bin/mcp-server-everything";
const MEMORY: &str = "mcp_memory/node_modules/.bin/mcp-server-memory";
const TIME: &str = "mcp_time/bin/mcp-server-time";

/// The server runs as a grandchild, as it does under `npx`, and must not remain.
fn check(dir: &Dir, server: &str, config: Value) -> Run {
    let program = tools().join(server);
    assert!(program.exists(), "{server} is absent: run .ci/install");
    let lifeline = Lifeline::register(dir, r#""$0"; exit"#, &program, config);
    let run = dir.meta(CHECK);
    lifeline.assert_all_dead();
    run
}

#[test]
#[ignore = "interop: needs @modelcontextprotocol/server-everything"]
fn reads_the_everything_server() {
    let config = json!({"tool": "get-structured-content", "tool_args": {"location": "Chicago"}});
    let run = check(&Dir::repo(), EVERYTHING, config);
    assert_eq!(
        fingerprint(&run)["source_payload_keys"],
        json!(["conditions", "humidity", "temperature"])
    );
}

#[test]
#[ignore = "interop: needs @modelcontextprotocol/server-everything"]
fn stops_the_everything_server_in_the_middle_of_a_call() {
    let config = json!({
        "tool": "trigger-long-running-operation",
        "tool_args": {"duration": 300, "steps": 3},
        "timeout_sec": 5,
    });
    assert_unreachable(&check(&Dir::repo(), EVERYTHING, config), "timed out");
}

#[test]
#[ignore = "interop: needs @modelcontextprotocol/server-memory"]
fn reads_the_memory_server() {
    let dir = Dir::repo();
    let entity = json!({"type": "entity", "name": "tea", "entityType": "item", "observations": []});
    dir.write("memory.jsonl", entity.to_string());
    let config = json!({
        "tool": "read_graph",
        "env": {"MEMORY_FILE_PATH": dir.path.join("memory.jsonl")},
        "latest_id_field": "/entities/0/name",
    });
    let seen = fingerprint(&check(&dir, MEMORY, config));
    assert_eq!(
        seen["source_payload_keys"],
        json!(["entities", "relations"])
    );
    assert_eq!(seen["latest_id"], "tea");
}

#[test]
#[ignore = "interop: needs mcp-server-time"]
fn reads_the_time_server() {
    let config = json!({
        "tool": "get_current_time",
        "tool_args": {"timezone": "Asia/Tokyo"},
        "latest_id_field": "/timezone",
    });
    let run = check(&Dir::repo(), TIME, config);
    assert_eq!(fingerprint(&run)["latest_id"], "Asia/Tokyo");
}

#[test]
#[ignore = "interop: needs the Python SDK"]
fn reads_the_json_that_a_python_tool_returns_as_a_str() {
    let dir = Dir::repo();
    for returns in ["str", "str | None"] {
        let server = format!(
            r#"
from mcp.server.mcpserver import MCPServer
server = MCPServer("stats")
@server.tool()
def get_kernel_status() -> {returns}:
    return '{{"total": 3}}'
server.run()
"#
        );
        let python = tools().join("mcp_python/bin/python");
        crate::mcp_client::register(&dir, json!({"command": python, "args": ["-c", server]}));
        let run = dir.meta(CHECK).never_says("CONTRACT");
        assert_eq!(fingerprint(&run)["record_count"], 3);
    }
}
