//! Calls one tool of an MCP server. `session` is the conversation, over any
//! transport; `stdio` holds it with a child process.

mod session;
mod stdio;

use serde_json::Value;

pub(crate) use stdio::call_stdio;

/// What a server said.
#[derive(Clone, Debug)]
pub(crate) struct Answer {
    /// The result's `structuredContent`, else its first text read as JSON.
    /// Null if no tool was to be called.
    pub(crate) payload: Value,
    /// Every tool that the server lists. Empty if it has no `tools/list`.
    pub(crate) tools: Vec<Value>,
}
