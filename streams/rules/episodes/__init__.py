"""Follows each collision over time, so that it interrupts once."""
