"""Finds or installs Java, Kafka, MongoDB and Node."""
