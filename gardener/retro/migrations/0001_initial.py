import django.core.validators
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
            name="Report",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("since", models.DateTimeField()),
                ("until", models.DateTimeField()),
                ("analyst", models.CharField(max_length=20)),
                ("summary", models.TextField()),
                ("content", models.JSONField(help_text="Signals, causes, traces, thresholds, coverage and gaps.")),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="retros", to="memory.repository"
                    ),
                ),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="retro", to="runs.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Proposal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("rule", "Lint rule"),
                            ("instruction", "Instruction"),
                            ("guideline", "Guideline"),
                            ("wiring", "Missing wiring"),
                            ("advice", "Advice"),
                        ],
                        max_length=20,
                    ),
                ),
                ("title", models.TextField()),
                ("draft", models.JSONField()),
                (
                    "trial",
                    models.JSONField(
                        default=dict, help_text="For a rule: whether it passed its cases, and its warnings today."
                    ),
                ),
                (
                    "landed_at",
                    models.DateTimeField(
                        help_text="When its pull request was merged or its guideline added.", null=True
                    ),
                ),
                (
                    "closed",
                    models.BooleanField(default=False, help_text="Its pull request was closed without merging."),
                ),
                (
                    "outcome",
                    models.JSONField(
                        default=dict, help_text="How often the finding came up before and after it landed."
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="proposals", to="memory.repository"
                    ),
                ),
                (
                    "review",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="approvals.review"
                    ),
                ),
                (
                    "run",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="runs.run"
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="proposals", to="retro.report"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Setup",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "retries",
                    models.PositiveSmallIntegerField(
                        default=3, validators=[django.core.validators.MinValueValidator(1)]
                    ),
                ),
                (
                    "wait_ms",
                    models.PositiveIntegerField(
                        default=300000, validators=[django.core.validators.MinValueValidator(1)]
                    ),
                ),
                ("cost_usd", models.FloatField(default=5, validators=[django.core.validators.MinValueValidator(0.01)])),
                ("paths", models.TextField(blank=True, default="")),
                ("tempo_url", models.CharField(blank=True, default="", max_length=500)),
                ("tempo_headers_encrypted", models.TextField(default="")),
                (
                    "datadog_site",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("datadoghq.com", "datadoghq.com"),
                            ("datadoghq.eu", "datadoghq.eu"),
                            ("ddog-gov.com", "ddog-gov.com"),
                            ("us2.ddog-gov.com", "us2.ddog-gov.com"),
                            ("us3.datadoghq.com", "us3.datadoghq.com"),
                            ("us5.datadoghq.com", "us5.datadoghq.com"),
                            ("ap1.datadoghq.com", "ap1.datadoghq.com"),
                            ("ap2.datadoghq.com", "ap2.datadoghq.com"),
                            ("uk1.datadoghq.com", "uk1.datadoghq.com"),
                        ],
                        default="",
                        max_length=30,
                    ),
                ),
                ("datadog_api_key_encrypted", models.TextField(default="")),
                ("datadog_app_key_encrypted", models.TextField(default="")),
                (
                    "repository",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memory.repository"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("packed", models.BinaryField()),
                (
                    "run",
                    models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="runs.run"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MergedPull",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("merged_at", models.DateTimeField()),
                ("record", models.JSONField()),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memory.repository"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("repository", "number"), name="merged_pull_unique")],
            },
        ),
    ]
