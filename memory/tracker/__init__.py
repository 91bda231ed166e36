"""Reading GitHub: the client, the issue cache and git checkouts. Nothing here writes to GitHub."""
