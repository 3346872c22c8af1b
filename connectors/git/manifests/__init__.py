"""Files that can clash without sharing a line or a name: migrations, and lists of requirements."""
