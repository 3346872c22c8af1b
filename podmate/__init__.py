"""The commands, and the wiring of a laptop and of a server."""
