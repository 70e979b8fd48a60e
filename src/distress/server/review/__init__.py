"""The queue that a moderator works through, and the store behind it."""
