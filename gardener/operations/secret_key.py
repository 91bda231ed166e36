"""The key that encrypts credentials: whether it is the database's, and moving to another."""

from django.apps import apps
from django.conf import settings
from django.db.models import Model

from gardener.runs.work import workers_alive
from memory.credentials import decrypt_or_empty, encrypt
from memory.db import writing
from memory.errors import SetupError
from memory.models import Instance


def secret_key_verify() -> None:
    """Before anything is served or sent. A new database takes the first key that it meets."""
    _length_require()
    with writing():
        Instance.get()
        Instance.objects.filter(key_check_encrypted="").update(key_check_encrypted=encrypt("gardener"))
    if not _opened(Instance.get().key_check_encrypted, settings.SECRET_KEY):
        raise SetupError(
            "This database belongs to another secret key. Every machine needs the same GARDENER_SECRET_KEY (the first "
            "one's is the file secret-key in its data folder). To move to this one, run: gardener rekey"
        )


def secret_key_change(*, old_key: str, forget: bool) -> int:
    """Returns how many credentials were forgotten, which takes `forget`."""
    _length_require()
    if workers_alive().exists():
        raise SetupError("Stop Gardener first: a running worker would go on using the old key.")
    made = settings.HOME / "secret-key"
    with writing():
        forgotten = credentials_rekey(old_key, made.read_text().strip() if made.exists() else "")
        if forgotten and not forget:
            raise SetupError(
                "The stored credentials need another old key, so nothing was changed. "
                "Give it in GARDENER_OLD_SECRET_KEY or, if it is lost, add --forget."
            )
    return forgotten


def credentials_rekey(*old_keys: str) -> int:
    """Encrypt every credential with today's key. Returns how many no key opened; those are forgotten."""
    forgotten = 0
    with writing():
        for model, name in _encrypted_fields():
            rows = model._base_manager.exclude(**{name: ""})
            for pk, stored in rows.values_list("pk", name):
                secret = _opened(stored, settings.SECRET_KEY, *old_keys)
                forgotten += not secret and name != "key_check_encrypted"
                rows.filter(pk=pk).update(**{name: encrypt(secret)})
    return forgotten


def _length_require() -> None:
    if len(settings.SECRET_KEY) < 32:
        raise SetupError("GARDENER_SECRET_KEY is too short. Make one with: openssl rand -base64 48")


def _encrypted_fields() -> list[tuple[type[Model], str]]:
    fields = [(model, field.name) for model in apps.get_models() for field in model._meta.fields]
    return [(model, name) for model, name in fields if name.endswith("_encrypted")]


def _opened(stored: str, *keys: str) -> str:
    return next(filter(None, (decrypt_or_empty(stored, key=key) for key in keys if key)), "")
