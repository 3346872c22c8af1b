"""Where a branch left its target, whose its commits are, and which of them have landed."""
