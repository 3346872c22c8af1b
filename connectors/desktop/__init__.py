"""The member's desktop: notifications, the browser, the screen, and starting at login."""
