"""Commands for whoever runs the server. They talk to Kafka and MongoDB directly."""
