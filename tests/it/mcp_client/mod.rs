//! `check` against MCP servers that misbehave.

use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use crate::sandbox::Run;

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
