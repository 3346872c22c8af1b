"""Measurements on real repositories and servers. They print figures, and pass or fail nothing."""
