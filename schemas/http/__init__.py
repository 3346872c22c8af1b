"""What the gateway takes and answers."""
