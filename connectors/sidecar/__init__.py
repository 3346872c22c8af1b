"""Watches a repository, and reads its work again as files and refs change."""
