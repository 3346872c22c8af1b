"""Reads a screenshot on this machine, with no hosted model."""
