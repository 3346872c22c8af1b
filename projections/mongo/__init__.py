"""Guarded reads and writes of the projected documents."""
