"""Answers a coding agent's hook, and git's pre-push hook."""
