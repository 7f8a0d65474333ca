//! Published MCP servers as sources.
