"""Noticing anyone's secrets in text."""

import re
from collections.abc import Iterator
from functools import cache

REDACTED = "[secret removed]"
DETECTORS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "jwt": "JwtTokenDetector",
    "npm": "NpmDetector",
    "openai": "OpenAIDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "stripe": "StripeDetector",
}
# Formats that detect-secrets lacks, or of which it matches only the first line.
OWN_PATTERNS = [
    ("GitHub Token", r"\bgithub_pat_\w{22,}"),
    ("Anthropic Key", r"\bsk-ant-[\w-]{20,}"),
    ("Private Key", r"(?s)-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z ]{0,40}-----|\Z)"),
]
# Several detectors take quadratic time on one long line, so lines are read in overlapping windows.
WINDOW, OVERLAP = 1000, 300


@cache
def _library_patterns() -> list[tuple[str, re.Pattern[str]]]:
    from importlib import import_module

    detectors = [getattr(import_module(f"detect_secrets.plugins.{module}"), name) for module, name in DETECTORS.items()]
    return [(detector.secret_type, pattern) for detector in detectors for pattern in detector.denylist]


def _matches(text: str) -> Iterator[tuple[str, int, int]]:
    for kind, own in OWN_PATTERNS:
        for match in re.finditer(own, text):
            yield kind, *match.span()
    for start in range(0, len(text), WINDOW - OVERLAP):
        for kind, pattern in _library_patterns():
            for match in pattern.finditer(text, start, start + WINDOW):
                yield kind, *match.span()


def secrets_found(text: str) -> list[str]:
    """The kinds of secret in the text, never their values."""
    return sorted({kind for kind, _, _ in _matches(text)})


def redact(text: str) -> str:
    pieces, position = [], 0
    for start, end in sorted((start, end) for _, start, end in _matches(text)):
        if start >= position:
            pieces += [text[position:start], REDACTED]
        position = max(position, end)
    return "".join([*pieces, text[position:]])
