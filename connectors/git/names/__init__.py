"""What a piece of work does to the names in its repository, and which of them its new lines rely on."""
