"""Folds the log into MongoDB, and answers queries from there."""
