"""Other people's services: Slack, webhooks and GitHub."""
