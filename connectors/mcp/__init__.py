"""The MCP server, through which a coding agent is a member of its pod."""
