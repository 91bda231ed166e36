"""Keeping our own credentials encrypted."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from memory.errors import SetupError


def _fernet(key: str | None = None) -> Fernet:
    derived = salted_hmac("gardener.credentials", "", secret=key, algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(derived))


def encrypt(secret: str) -> str:
    return _fernet().encrypt(secret.encode()).decode() if secret else ""


def decrypt(stored: str, *, key: str | None = None) -> str:
    try:
        return _fernet(key).decrypt(stored).decode() if stored else ""
    except InvalidToken:
        raise SetupError(
            "A stored credential was encrypted with another secret key. "
            "Restore that key (GARDENER_SECRET_KEY), or enter the credential again."
        ) from None


def decrypt_or_empty(stored: str, *, key: str | None = None) -> str:
    """For where a credential under another key is as good as none."""
    try:
        return decrypt(stored, key=key)
    except SetupError:
        return ""
