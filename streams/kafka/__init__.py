"""The Kafka client, and the creation of Podmate's topics."""
