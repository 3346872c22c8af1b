"""`podmate backtest`: Podmate's predictions for a repository's past merges, beside git's results."""
