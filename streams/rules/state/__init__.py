"""A pod's state, and `evolve`, the only thing that changes it."""
