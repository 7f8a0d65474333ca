//! Calls one tool of an MCP server.
