"""The edges, where the outside world meets Podmate."""
