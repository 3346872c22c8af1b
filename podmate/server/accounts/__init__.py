"""Invites, tokens and pod keys, in the private database."""
