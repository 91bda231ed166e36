"""Errors whose message is written for the person who will read it."""


class GardenerError(Exception):
    """Shown as it is: one line on stderr, a message on a page, or the reason that a run failed."""


class SetupError(GardenerError):
    """The installation needs attention (a token, a key, a service); the work itself was not at fault."""
