"""A file for each kind of collision."""
