//! Calls one tool of an MCP server. `session` is the conversation, over any
//! transport; `stdio` holds it with a child process, and `http` with a URL.

mod http;
mod session;
mod stdio;
mod wire;

use serde_json::Value;

pub(crate) use http::call_http;
pub(crate) use stdio::call_stdio;

/// For all that a server sends in one conversation, so that paging cannot get round it.
const MAX_OUTPUT_MIB: u64 = 16;

/// What a server said.
#[derive(Clone, Debug)]
pub(crate) struct Answer {
    /// The result's `structuredContent`, else its first text read as JSON.
    /// Null if no tool was to be called.
    pub(crate) payload: Value,
    /// Every tool that the server lists. Empty if it has no `tools/list`.
    pub(crate) tools: Vec<Value>,
}
