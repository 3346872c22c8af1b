"""The deployment of `--cluster`: three of each store and two of everything else, each on a machine of its own."""
