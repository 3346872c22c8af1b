"""Wires Kafka, MongoDB, the stages and the gateway together."""
