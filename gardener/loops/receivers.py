from typing import Any

from django.dispatch import receiver

from approvals.models import Card
from approvals.signals import card_sending
from gardener.loops.models import Visit


@receiver(card_sending)
def sending_guard(card: Card, **read: Any) -> None:
    """A card can wait for days, so what let a loop propose it is asked again before the write."""
    if visit := Visit.objects.filter(run__cards__card=card).first():
        from gardener.loops.gate import effect_guard
        from gardener.loops.receipts import receipt_require

        effect_guard(visit.loop, read["effect"], read["subjects"])
        receipt_require(visit, card, read["effect"], read["basis"])
