"""Reads shared screens. Nothing here knows Faust, Kafka or Mongo, so a laptop can run it too."""
