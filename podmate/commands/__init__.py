"""The commands, grouped by what they need installed. `podmate.cli` imports each on demand."""
