from io import StringIO

import pytest
from django.core.management import call_command

from gardener.operations.secret_key import secret_key_verify
from gardener.runs.models import Worker
from memory.credentials import encrypt
from memory.errors import SetupError
from memory.models import Instance

OLD, NEW = "old-" * 8, "new-" * 8


@pytest.fixture
def rekey(db, settings, monkeypatch, tmp_path):
    """A credential is stored under OLD, and the secret key is now NEW."""
    settings.HOME, settings.SECRET_KEY = tmp_path, OLD
    secret_key_verify()
    Instance.objects.update(model_key_encrypted=encrypt("credential"))
    settings.SECRET_KEY = NEW

    def rekey(old="", **options):
        monkeypatch.setenv("GARDENER_OLD_SECRET_KEY", old)
        call_command("rekey", stdout=(output := StringIO()), **options)
        secret_key_verify()
        return output.getvalue()

    return rekey


@pytest.mark.parametrize("old", [OLD[1:], ""])
def test_a_mistyped_or_missing_old_key_loses_nothing(rekey, old):
    with pytest.raises(SetupError, match="nothing was changed"):
        rekey(old)
    assert "Every credential was kept" in rekey(OLD)
    assert Instance.get().model_key == "credential"


def test_the_key_that_gardener_made_need_not_be_given(rekey, tmp_path):
    (tmp_path / "secret-key").write_text(OLD)
    rekey()
    assert Instance.get().model_key == "credential"


def test_credentials_are_forgotten_when_asked(rekey):
    assert "Credentials to enter again: 1" in rekey(forget=True)
    assert Instance.get().model_key == ""


def test_it_is_refused_beside_a_worker_and_for_a_key_that_serve_would_refuse(rekey, settings):
    Worker.objects.create(host="other", pid=1, threads=2)
    with pytest.raises(SetupError, match="Stop Gardener first"):
        rekey(OLD)
    settings.SECRET_KEY = "short"
    with pytest.raises(SetupError, match="too short"):
        rekey(OLD)
