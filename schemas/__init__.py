"""What crosses a boundary: signals, events, topics, the graph contract and their codec."""
