"""The text model, which says how alike two texts are."""
