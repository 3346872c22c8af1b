"""Turns changed files into what a report says of them: ranges, keyed hashes and names."""
