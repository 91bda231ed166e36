from typing import Any

from django import template

from approvals.models import Review
from gardener.retro.models import Proposal

register = template.Library()


@register.inclusion_tag("retro/evidence.html")
def retro_evidence(review: Review) -> dict[str, Any]:
    """What a proposal rests on, beside its cards."""
    found = Proposal.objects.filter(review=review).first() if review.key.startswith("retro-") else None
    return {"proposal": found and found.draft}
