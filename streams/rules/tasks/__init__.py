"""Takes in requests about tasks, and answers them."""
