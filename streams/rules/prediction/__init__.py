"""What git would do with two pieces of work, told from their reports alone."""
