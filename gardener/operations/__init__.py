"""Keeping an installation well: start-up checks, backups, retention and the status page."""
