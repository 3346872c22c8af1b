"""What the decide, publish, match and vision stages do with one partition."""
