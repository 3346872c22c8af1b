"""Commands for a member's own machine. They need only the base install."""
