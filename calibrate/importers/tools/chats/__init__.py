"""Logs of chats: a record for each call, conversation or message."""
