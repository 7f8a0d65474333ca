//! MCP servers as sources, well-behaved and not.
