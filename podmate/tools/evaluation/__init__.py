"""Scores what ships, through the same code that the pipeline runs."""
