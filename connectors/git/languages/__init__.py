"""What each language declares and mentions, and how its imports find their files."""
