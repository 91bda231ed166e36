"""Giving memory to runs, and showing it to people."""
