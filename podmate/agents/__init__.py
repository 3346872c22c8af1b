"""Coding agents: one hook call, the sidecar's cache behind it, and the questions of the MCP server."""
