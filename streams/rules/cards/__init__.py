"""What a card says, and whom it interrupts."""
