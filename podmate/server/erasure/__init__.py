"""`podmate erase`: removes a pod or a member from everything that is stored."""
