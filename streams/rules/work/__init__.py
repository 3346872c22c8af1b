"""Takes in members' reports, mutes and pauses."""
