"""Coding agents' hooks. An agent waits for each call, so what a call needs imports only the standard library."""
