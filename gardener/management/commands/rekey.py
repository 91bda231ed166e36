from typing import Any

from gardener.management.base import GardenerCommand
from gardener.operations.startup import credentials_rekey
from gardener.settings import env


class Command(GardenerCommand):
    help = "Move to a new secret key. Credentials survive only if GARDENER_OLD_SECRET_KEY holds the old one."

    def handle(self, **_: Any) -> None:
        forgotten = credentials_rekey(env.str("GARDENER_OLD_SECRET_KEY", ""))
        self.say(f"The database now uses this secret key. Credentials to enter again: {forgotten}.")
