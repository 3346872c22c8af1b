"""Compares one worktree with the work around it: other worktrees, the main branch and teammates."""
