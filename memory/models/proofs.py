from django.db import models
from django.utils import timezone

from memory.models.repositories import Repository


class Verdict(models.TextChoices):
    REPRODUCED = "reproduced"
    NOT_REPRODUCED = "not_reproduced", "Not reproduced"
    INCONCLUSIVE = "inconclusive"


class Proof(models.Model):
    """The sealed record of a check that Gardener ran."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="proofs")
    seal = models.CharField(max_length=22, db_index=True)
    revision = models.CharField(max_length=64)
    script_hash = models.CharField(max_length=64)
    exit_status = models.IntegerField(null=True)
    expected = models.TextField(default="")
    observed = models.TextField(default="")
    evidence = models.JSONField(default=dict)
    verdict = models.CharField(max_length=20, choices=Verdict)
    reason = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)
