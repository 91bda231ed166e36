from typing import Any

from django.core.management import CommandParser

from approvals.decisions import card_deny
from approvals.models import Card
from gardener.management.commands._deciding import DecidingCommand


class Command(DecidingCommand):
    help = "Deny cards."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--note", default="", metavar="TEXT", help="why; later drafts take it into account")

    def decide(self, card: Card, options: dict[str, Any]) -> None:
        card_deny(card=card, user=None, note=options["note"])
