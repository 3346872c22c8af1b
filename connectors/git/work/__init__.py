"""Reads a piece of unmerged work whole, from a worktree, a stash or a ref."""
