"""`podmate doctor`: what is missing or unhealthy, and the fix. It installs and starts nothing."""
