"""What Gardener's commands share."""

import fcntl
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from django.apps import apps
from django.conf import settings
from django.core.management import BaseCommand, CommandParser, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from memory.errors import SetupError

MIGRATION_LOCK = 0x6D696772
DJANGO_OPTIONS = {
    "--version",
    "--verbosity",
    "--settings",
    "--pythonpath",
    "--traceback",
    "--no-color",
    "--force-color",
}


class GardenerCommand(BaseCommand):
    """Raise GardenerError for one line on stderr and exit status 1."""

    requires_system_checks: Any = []
    suppressed_base_arguments = DJANGO_OPTIONS
    uses_database = True

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)

        def error(message: str) -> NoReturn:
            parser.exit(2, f"gardener: {message}. See: gardener {subcommand} --help\n")

        if parser.called_from_command_line:
            parser.error = error  # type: ignore[method-assign]
        return parser

    def execute(self, *args: Any, **options: Any) -> Any:
        if self.uses_database:
            database_prepare()
        return super().execute(*args, **options)

    def say(self, text: str) -> None:
        self.stdout.write(printable(text))

    def say_json(self, value: Any) -> None:
        self.stdout.write(json.dumps(value, indent=2, default=str))

    @contextmanager
    def progress(self, what: str, unit: str, total: int | None = None) -> Iterator[Any]:
        """A tqdm bar on stderr. Where that is not a terminal, it stays quiet unless the work is long."""
        from tqdm import tqdm

        pause = 0.3 if sys.stderr.isatty() else 5
        with tqdm(desc=what, unit=f" {unit}", total=total, delay=pause, mininterval=pause, leave=False) as bar:
            yield bar


def printable(text: str) -> str:
    """Strangers' text must not steer the terminal or hide part of itself."""
    return "".join(each if each.isprintable() or each in "\n\t" else ascii(each)[1:-1] for each in text)


def _migrations_missing() -> bool:
    """By file name alone, which takes a millisecond where loading the migrations takes hundreds."""
    applied = set(MigrationRecorder(connection).applied_migrations())
    shipped = {
        (app.label, path.stem) for app in apps.get_app_configs() for path in Path(app.path).glob("migrations/0*.py")
    }
    if any(label in ("memory", "approvals", "runs") for label, _ in applied - shipped):
        raise SetupError("This database was written by a newer Gardener. Upgrade this one.")
    return bool(shipped - applied)


def database_prepare() -> None:
    """Create or upgrade the tables. Of several processes that start together, one does it and the rest wait."""
    with (settings.HOME / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _migrations_missing():
            return
        if connection.vendor == "postgresql":
            connection.cursor().execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        connection.close()
