"""Acts: cards, decisions, the outbox, every GitHub write and the sandbox."""
