import pytest


def seeds(quick, most):
    """`make test` runs the first few, and `make test-all` all of them."""
    return [*range(quick), *(pytest.param(seed, marks=pytest.mark.long) for seed in range(quick, most))]
