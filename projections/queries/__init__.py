"""The questions that the gateway and the commands ask of MongoDB."""
