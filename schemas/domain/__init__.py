"""What signals and events are made of: work, collisions, lessons, mutes, screens and tasks."""
