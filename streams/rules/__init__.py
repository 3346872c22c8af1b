"""The pure core: no clock, randomness, I/O or hash order, so a log always folds to the same state."""
