from typing import Any

from django import template

from approvals.models import Review
from gardener.accounts.access import has_role
from memory.models import Issue, Role
from memory.similar.edges import cluster_numbers, different_from
from memory.similar.results import Similar

MOST_MEMBERS = 10

register = template.Library()


@register.inclusion_tag("scorecard/similar.html", takes_context=True)
def similar_issues(context: template.RequestContext, issue: Issue, stored: dict[str, Any] | None) -> dict[str, Any]:
    """The issue beside its original, the rest of its cluster, and related issues, from what triage stored."""
    repository, similar = issue.repository, Similar.model_validate(stored or {})
    different = different_from(repository, issue.number)
    similar.matches = [match for match in similar.matches if match.number not in different]
    claim = similar.duplicate or similar.regression
    members = [number for number in cluster_numbers(repository, issue.number) if number != issue.number]
    cluster = members[:MOST_MEMBERS]
    numbers = [*cluster, *(match.number for match in similar.matches)]
    # States are shown as they are now, not as triage saw them.
    issues = {each.number: each for each in repository.issues.filter(number__in=numbers, gone=False)}
    waiting = Review.objects.filter(repository=repository, number__in=cluster, waiting_since__isnull=False)
    pending = dict(waiting.values_list("number", "pending"))
    return {
        "issue": issue,
        "repository": repository,
        "similar": similar,
        "claim": claim,
        "original": issues.get(claim.number) if claim else None,
        "cluster": [(issues[number], pending.get(number)) for number in cluster if number in issues],
        "unlisted": len(members) - len(cluster),
        "related": [(each, issues[each.number]) for each in similar.related if each.number in issues.keys() - members],
        "may_decide": has_role(context.request.user, repository, Role.APPROVER),
    }
