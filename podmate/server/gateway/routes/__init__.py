"""The gateway's routes, by subject. A write is acknowledged only once Kafka has it."""
