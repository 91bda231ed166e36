"""A regression is often told as two outputs, neither called expected: the older one is."""

import re

_VERSION = re.compile(r"(?<![\w.])v?(\d{1,4}(?:\.\d{1,4}){1,2})(?!\w|\.\d)")
_THEN = re.compile(r"(?i)\b(?:before|previous(?:ly)?|earlier|old(?:er)?)\b")
_NOW = re.compile(r"(?i)\b(?:after|now|current(?:ly)?|new(?:er)?|latest|master|main)\b")


def is_older(one: str, other: str) -> bool:
    """Whether the words that introduce one output place it before the other."""
    first, second = _era(one), _era(other)
    return bool(first and second and first < second)


def _era(lead: str) -> tuple[int, ...]:
    if version := _VERSION.search(lead):
        return (0 if _THEN.search(lead) else 1, *map(int, version[1].split(".")))
    return (0,) if _THEN.search(lead) else (2,) if _NOW.search(lead) else ()
