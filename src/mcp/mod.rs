//! MCP: the client that reads sources.

pub(crate) mod client;
