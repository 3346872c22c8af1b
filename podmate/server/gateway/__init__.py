"""The HTTP gateway: the only door that laptops use."""
