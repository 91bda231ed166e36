"""Keeping an installation well: the secret key, backups, retention and the status page."""
