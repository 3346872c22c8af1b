"""Reads unpushed work from git checkouts, without ever changing them."""
