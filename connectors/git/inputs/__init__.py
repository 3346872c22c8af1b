"""Stamps every file that a reading of a repository's worktrees can depend on, before it is read."""
