"""The definitions and imports in a source file."""
