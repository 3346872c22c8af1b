"""What the gateway and the bridge both know of a pod's LiveKit rooms."""
