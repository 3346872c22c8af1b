"""The application: commands, settings, the HTTP gateway and the local servers."""
