"""What a pod learns from its members' answers, and how that changes later cards."""
