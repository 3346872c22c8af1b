"""Answers the MCP tools."""
