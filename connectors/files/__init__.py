"""Podmate's own files on this machine: where they are, and how they are read and written."""
