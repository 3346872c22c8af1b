"""A laptop's side of the gateway: its links to pods, the client, and the outbox of reports."""
