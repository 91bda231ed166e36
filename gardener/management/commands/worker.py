import os
import sys
from argparse import SUPPRESS
from typing import Any

from django.core.management import CommandParser

from gardener.management.base import GardenerCommand
from gardener.operations.secret_key import secret_key_verify
from gardener.runs.worker import worker_run


class Command(GardenerCommand):
    help = "Run workers without the site."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--parent", type=int, help=SUPPRESS)

    def handle(self, *, parent: int | None, **_: Any) -> None:
        secret_key_verify()
        if worker_run(parent=parent):
            os.execv(sys.executable, sys.orig_argv)
