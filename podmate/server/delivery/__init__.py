"""The deliver stage: Slack, webhooks and GitHub. Its targets and records are in the private database."""
