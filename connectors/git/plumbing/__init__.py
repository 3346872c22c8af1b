"""Runs git, and reads refs, objects and settings. It knows nothing of unmerged work."""
