"""`gardener`: the way in to the management commands, with the data folder ready and errors on one line."""

import os
import sys
from importlib import import_module

from gardener.demo.environment import demo_environment_set

HELP = ("help", "-h", "--help")


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "gardener.settings"
    os.umask(0o077)
    name, *arguments = sys.argv[1:] or ["help"]
    try:
        _dispatch(name, arguments)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except _expected_errors() as error:
        sys.exit(f"gardener: {' '.join(str(error).split())}")


def _expected_errors() -> tuple[type[Exception], ...]:
    from django.core.exceptions import ImproperlyConfigured
    from django.db import OperationalError

    from memory.errors import GardenerError

    return GardenerError, ImproperlyConfigured, OperationalError, OSError


def _dispatch(name: str, arguments: list[str]) -> None:
    import django
    from django.core.management import get_commands, load_command_class

    if name == "--version":
        print(import_module("importlib.metadata").version("gardener"))
        return
    if name == "demo":
        demo_environment_set(claude="--claude" in arguments)
    django.setup()
    from gardener.management.database import PACKAGES

    # Django's own commands stay with manage.py.
    commands = {
        command.replace("_", "-"): (app, command)
        for command, app in get_commands().items()
        if str(app).partition(".")[0] in PACKAGES
    }
    if name in HELP and not arguments:
        print("usage: gardener COMMAND [options]\n")
        for command in sorted(commands):
            print(f"  {command:<12} {load_command_class(*commands[command]).help}")
        return
    if name in HELP:
        name, arguments = arguments[0], ["--help"]
    if name not in commands:
        sys.exit(f"gardener: there is no command {name!r}. `gardener help` lists them.")
    load_command_class(*commands[name]).run_from_argv(["gardener", name, *arguments])
