"""`podmate room`: takes screens in from LiveKit, and sends cards and speech out."""
