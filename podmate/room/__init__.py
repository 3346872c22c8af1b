"""A pod's LiveKit rooms: the bridge, and what it shares with the gateway."""
