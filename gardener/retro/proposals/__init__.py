"""From evidence to a few proposals, and from each proposal to its cards."""
