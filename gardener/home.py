"""The data folder and the secret in it, both for their owner only."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path


def home_path() -> Path:
    return Path(os.environ.get("GARDENER_HOME") or user_data_path("gardener")).expanduser().resolve()


def home_prepare() -> Path:
    home = home_path()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (home / "secret-key").exists():
            home.chmod(0o700)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {home} cannot be written ({error.strerror}). Run as its owner, or set GARDENER_HOME."
        ) from None
    return home


def secret_load(path: Path) -> str:
    if not path.exists():
        # Linking a finished file means that two first commands at once agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    return path.read_text().strip()
