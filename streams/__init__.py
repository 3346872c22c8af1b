"""The Faust agents, and the pure rules that they call."""
