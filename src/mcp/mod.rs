//! MCP: the client that reads sources, and the server for agents.

pub(crate) mod client;
mod server;

pub use server::Server;
