"""Reading settings, so that a mistake is reported by the variable's name."""

from pathlib import Path
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured


class Environment(environ.FileAwareEnv):  # type: ignore[misc]
    """`NAME_FILE` names a file that holds the value of `NAME`."""

    def get_value(self, var: str, cast: Any = None, default: Any = environ.Env.NOTSET, **options: Any) -> Any:
        if not (text := self.ENVIRON.get(var, "").strip()):
            return default if default is not self.NOTSET else super().get_value(var, cast, default, **options)
        if cast not in (int, float):
            return self.parse_value(text, cast)
        try:
            if (number := cast(text)) >= 0:
                return number
        except ValueError:
            pass
        raise ImproperlyConfigured(f"{var} is {text!r}; it takes a {'whole ' * (cast is int)}number, 0 or more.")


def environment_load(file: Path) -> Environment:
    """Variables that are already set win over the file's."""
    if file.exists():
        from dotenv import load_dotenv

        try:
            load_dotenv(file, encoding="utf-8-sig", interpolate=False)
        except UnicodeDecodeError:
            raise ImproperlyConfigured(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    return Environment()


def database_configure(env: Environment, home: Path) -> dict[str, Any]:
    if not (url := env.str("DATABASE_URL", "")):
        return sqlite_at(home / "gardener.sqlite3")
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured("DATABASE_URL must begin with postgres://. For SQLite, leave it unset.")
    database: dict[str, Any] = env.db_url_config(url)
    # Writers take turns, so one that is frozen in the middle of its turn has to be cut off.
    ours = {"connect_timeout": 5, "options": "-c idle_in_transaction_session_timeout=10s"}
    return database | {"ENGINE": "memory.postgres", "OPTIONS": ours | database.get("OPTIONS", {})}


def sqlite_at(path: Path) -> dict[str, Any]:
    # FULL, because an attempt that a power cut could erase would let a write be sent twice.
    options = {"transaction_mode": "IMMEDIATE", "timeout": 20}
    pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL"
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": options | {"init_command": pragmas}}
