"""Follows the topics, for the gateway's streams and for the answers that it waits for."""
