"""Settings that cannot work together are refused before anything is served or sent."""

from django.apps import apps
from django.conf import settings
from django.db.models import Model

from memory.credentials import decrypt, encrypt
from memory.db import writing
from memory.errors import SetupError
from memory.models import Instance


def settings_verify() -> None:
    if settings.WORKER_THREADS < 2:
        raise SetupError("GARDENER_THREADS must be 2 or more: a script would leave no thread for anything else.")
    if settings.LEASE_SECONDS < 1:
        raise SetupError("GARDENER_LEASE_SECONDS must be 1 or more: workers would take each other's runs.")
    if len(settings.SECRET_KEY) < 32:
        raise SetupError("GARDENER_SECRET_KEY is too short. Make one with: openssl rand -base64 48")
    with writing():
        Instance.get()
        Instance.objects.filter(key_check_encrypted="").update(key_check_encrypted=encrypt("gardener"))
    try:
        decrypt(Instance.get().key_check_encrypted)
    except SetupError:
        raise SetupError(
            "This database belongs to another secret key. Every machine needs the same GARDENER_SECRET_KEY (the first "
            "one's is the file secret-key in its data folder). If that key is lost, run: gardener rekey"
        ) from None


def _encrypted_fields() -> list[tuple[type[Model], str]]:
    return [
        (model, field.name)
        for model in apps.get_models()
        for field in model._meta.fields
        if field.name.endswith("_encrypted")
    ]


def credentials_rekey(old_key: str) -> int:
    """Encrypt every credential with today's key. Returns how many neither key opened; those are forgotten."""
    forgotten = 0
    with writing():
        for model, name in _encrypted_fields():
            rows = model._base_manager.exclude(**{name: ""})
            for pk, stored in rows.values_list("pk", name):
                secret = _opened(stored, settings.SECRET_KEY) or (old_key and _opened(stored, old_key))
                forgotten += not secret and name != "key_check_encrypted"
                rows.filter(pk=pk).update(**{name: encrypt(secret)})
    return forgotten


def _opened(stored: str, key: str) -> str:
    try:
        return decrypt(stored, key=key)
    except SetupError:
        return ""
