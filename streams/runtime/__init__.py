"""Runs a stage: Faust shares out the partitions, and each gets its messages in order."""
