"""The `podmate` command. `main` imports each subcommand only when it is run."""
