"""What the benchmarks measure on, and their baselines."""
