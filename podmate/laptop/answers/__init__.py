"""Answers a repeated `podmate check` without doing its work again, and never with what has gone stale."""
