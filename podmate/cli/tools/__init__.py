"""Commands that measure, examine or show Podmate."""
