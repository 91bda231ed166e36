import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("approvals", "0001_initial"),
        ("memory", "0001_initial"),
        ("runs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Triage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("current", models.BooleanField(default=True, help_text="The issue's newest.")),
                ("fingerprint", models.CharField(help_text="Of what people had written.", max_length=64)),
                ("analyst", models.CharField(help_text="rules or claude.", max_length=20)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("kind", models.CharField(db_index=True, default="", help_text="The kind of report.", max_length=20)),
                (
                    "flag",
                    models.CharField(
                        choices=[
                            (
                                "vulnerability",
                                "This may be a vulnerability. Nothing was drafted. Handle it in private.",
                            ),
                            ("secret", "This holds what looks like a secret. Nothing was drafted. Have it revoked."),
                        ],
                        default="",
                        help_text="Private: never shown on GitHub.",
                        max_length=20,
                    ),
                ),
                ("severity", models.CharField(default="", max_length=10)),
                ("component", models.CharField(default="", max_length=200)),
                (
                    "aimed_at_bot",
                    models.BooleanField(default=False, help_text="The report holds instructions meant for a bot."),
                ),
                ("similar", models.JSONField(default=dict, help_text="memory.similar.results.Similar, as JSON.")),
                (
                    "example_hash",
                    models.CharField(default="", help_text="Equal where a check would be the same.", max_length=64),
                ),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("reproduced", "Reproduced"),
                            ("not_reproduced", "Not reproduced"),
                            ("inconclusive", "Inconclusive"),
                        ],
                        db_index=True,
                        default="",
                        max_length=20,
                    ),
                ),
                ("reason", models.TextField(default="")),
                ("doubt", models.TextField(default="", help_text="Why the verdict gets no label or draft.")),
                ("duplicate_of", models.PositiveIntegerField(null=True)),
                ("labels", models.JSONField(default=list, help_text="Proposed: [{name, reason}].")),
                (
                    "labels_missing",
                    models.JSONField(default=list, help_text="Wanted, but not in the repository's catalogue."),
                ),
                (
                    "message",
                    models.CharField(
                        default="", help_text="What the reply tells, so it is not told twice.", max_length=100
                    ),
                ),
                ("silence", models.TextField(default="", help_text="Why no reply was drafted.")),
                (
                    "issue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="triages", to="memory.issue"
                    ),
                ),
                (
                    "proof",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="triages",
                        to="memory.proof",
                    ),
                ),
                (
                    "review",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="triages", to="approvals.review"
                    ),
                ),
                (
                    "ruling",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="triages",
                        to="memory.ruling",
                    ),
                ),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="triage", to="runs.run"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("current", True)), fields=("issue",), name="one_current_triage"
                    )
                ],
            },
        ),
    ]
