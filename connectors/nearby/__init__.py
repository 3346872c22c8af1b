"""The laptop's store of the work near its own, which hooks and MCP read without a server."""
