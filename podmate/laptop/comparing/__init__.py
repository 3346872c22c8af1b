"""Compares work that is all on this machine: checkouts, refs and pushed branches."""
