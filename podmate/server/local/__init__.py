"""Real Kafka and MongoDB on this machine, with no Docker."""
