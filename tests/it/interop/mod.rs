//! Tests against other people's programs and public test files. They are
//! ignored by `cargo test`; `.ci/run` installs what they need and runs them.

mod audit;
mod bound_suite;
mod chromium;
mod ci;
#[cfg(unix)]
mod claude;
mod corpus;
#[cfg(target_os = "linux")]
mod full_disk;
mod gitea;
mod gits;
mod mcp_http;
mod mcp_pins;
mod mcp_sdks;
mod mcp_servers;
mod mysql;
#[cfg(unix)]
mod packages;
mod postgres;
#[cfg(target_os = "linux")]
mod prune;
mod replay;
mod rfc6962;
#[cfg(unix)]
mod runners;
mod shells;
mod ssh;
#[cfg(target_os = "linux")]
mod strace;
mod suite_go;
mod suite_javascript;
mod suite_python;
mod suite_rust;
mod tables;
mod tlog;
mod trust_docs;
mod users;
mod vectors;
mod witness;

use std::path::PathBuf;

/// A folder that `.ci/run` names. Without it the test fails, and never skips.
fn folder(variable: &str) -> PathBuf {
    let value = std::env::var_os(variable);
    PathBuf::from(value.unwrap_or_else(|| panic!("{variable} is not set: run .ci/run")))
}

/// Where `.ci/install` puts other people's programs.
fn tools() -> PathBuf {
    folder("GIT_META_TEST_TOOLS")
}

/// Where the public test files are.
fn vectors() -> PathBuf {
    folder("GIT_META_TEST_VECTORS")
}
