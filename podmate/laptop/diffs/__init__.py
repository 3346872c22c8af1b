"""`podmate diff` and `podmate share`: seeing the other side of a collision, and letting it see mine."""
