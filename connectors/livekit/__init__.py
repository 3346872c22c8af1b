"""LiveKit: who may do what in a pod's rooms, screens in, and cards and speech out."""
