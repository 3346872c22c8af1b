"""How alike two pieces of work are, from their words and from cosines that a model supplies."""
