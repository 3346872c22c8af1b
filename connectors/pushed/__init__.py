"""The remote-tracking branches that git has fetched, read as unmerged work."""
