//! `check` against MCP servers that misbehave.

pub mod cleanup;
mod protocol;

use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use serde_json::{Value, json};

use crate::sandbox::{Dir, Run};

/// The program of `examples/mock_mcp_server.rs`. Cargo builds no examples for
/// `cargo test --test it`, so it is asked for this one here.
pub fn mock_server() -> PathBuf {
    static PATH: OnceLock<PathBuf> = OnceLock::new();
    PATH.get_or_init(build_mock_server).clone()
}

fn build_mock_server() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(env!("CARGO_MANIFEST_DIR"));
    cargo.args(["build", "--offline", "--message-format=json"]);
    cargo.args(["--example", "mock_mcp_server"]);
    if !cfg!(debug_assertions) {
        cargo.arg("--release");
    }
    // Some build scripts watch the variables that cargo sets for a test, and
    // would be run again.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    let messages = Run::of(&mut cargo).ok().json_lines();
    let built = (messages.iter()).find(|message| message["target"]["name"] == "mock_mcp_server");
    PathBuf::from(built.unwrap()["executable"].as_str().unwrap())
}

pub const CHECK: &[&str] = &["check", "--no-record", "--json"];

/// Writes a registry whose one source is an MCP server with this `config`.
pub fn register(dir: &Dir, config: Value) {
    let registry = json!({
        "version": 1,
        "objects": {"thing": {"description": "A thing"}},
        "sources": [{"name": "api", "object": "thing", "kind": "mcp_stdio", "config": config}],
    });
    dir.write("config/sources.yaml", registry.to_string());
}

/// The fingerprint of the one source, which must have answered.
#[track_caller]
pub fn fingerprint(run: &Run) -> Value {
    assert_eq!(run.json()["status"], "single_source", "{run}");
    run.json()["sources"][0]["fingerprint"].clone()
}

/// Asserts that the one source did not answer, and why.
#[track_caller]
pub fn assert_unreachable(run: &Run, cause: &str) {
    let report = run.json();
    assert_eq!(run.code, Some(3), "{run}");
    assert_eq!(report["status"], "unreachable", "{run}");
    let error = report["sources"][0]["error"].as_str().unwrap();
    assert!(error.contains(cause), "no {cause:?} in {error:?}");
}
