"""Sketches what a piece of work does, so that the same change can be known when two people make it."""
