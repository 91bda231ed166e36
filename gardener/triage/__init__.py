"""Triage of one issue: read it, check it, rule on it, and propose what follows."""
