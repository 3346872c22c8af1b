"""Follows the log into MongoDB, live or in a rebuild."""
