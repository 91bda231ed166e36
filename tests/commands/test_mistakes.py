"""The program itself, when its surroundings are wrong."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command

from memory.errors import GardenerError
from tests import ROOT
from tests.support.installation import Installation


def test_an_unusable_data_folder_or_database_is_one_line(tmp_path):
    gardener = Installation(tmp_path / "home")
    gardener.home.write_text("")
    [line] = gardener.run("cards", status=1).stderr.splitlines()
    assert "cannot be written" in line and "GARDENER_HOME" in line
    gardener.home.unlink()
    gardener.home.mkdir()
    (gardener.home / "gardener.sqlite3").write_text("Not a database at all.")
    [line] = gardener.run("cards", status=1).stderr.splitlines()
    assert "gardener.sqlite3 cannot be opened" in line


def test_output_that_cannot_be_written(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)

    def written_to(stdout):
        command = [sys.executable, "-m", "gardener", "help", "cards"]
        done = subprocess.run(command, cwd=ROOT, stdout=stdout, stderr=subprocess.PIPE, text=True)
        return done.returncode, done.stderr

    with Path("/dev/full").open("w") as full:
        assert written_to(full) == (1, "gardener: No space left on device.\n")
    reading, writing = os.pipe()
    os.close(reading)
    assert written_to(writing) == (141, "")
    os.close(writing)


def test_too_many_cards_at_once(db):
    with pytest.raises(GardenerError, match="at most 500"):
        call_command("approve", *range(1, 502))
