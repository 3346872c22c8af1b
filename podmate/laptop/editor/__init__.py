"""`podmate lsp`: other work, marked in the lines of an editor's buffer."""
