"""Numbers and ids as people read and type them."""


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def whole_number(text: str | None) -> int:
    """A number from an address or a form, or 0."""
    return int(text) if text and text.isascii() and text.isdecimal() and len(text) < 10 else 0


def commit_short(commit: str) -> str:
    """As GitHub shows it."""
    return commit[:7]
