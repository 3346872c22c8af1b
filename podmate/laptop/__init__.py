"""Wires git, the rules and the gateway's client together on a member's machine."""
