"""Messages in each provider's dialect, read as the turns of a conversation."""
