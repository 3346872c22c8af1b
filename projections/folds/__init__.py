"""What each log record does to the stored documents. Pure."""
