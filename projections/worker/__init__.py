"""Follows the log into MongoDB."""
