"""What comes after a card: the plan, the updates for whoever waits, and how it ends."""
