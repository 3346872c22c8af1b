"""The stages, and the pure rules that they call."""
