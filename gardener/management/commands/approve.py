from typing import Any

from approvals.decisions import card_approve
from approvals.models import Card
from gardener.management.commands._deciding import DecidingCommand


class Command(DecidingCommand):
    help = "Approve cards, and see them applied."

    def decide(self, card: Card, options: dict[str, Any]) -> None:
        card_approve(card=card, user=None)
