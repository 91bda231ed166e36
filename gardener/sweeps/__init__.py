"""Sweeps over a repository's issues, and their digests."""
