import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("approvals", "0001_initial"),
        ("memory", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Chore",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("lease_generation", models.PositiveIntegerField(default=0)),
                ("lease_expires_at", models.DateTimeField(null=True)),
                ("name", models.CharField(max_length=200, unique=True)),
                ("next_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("host", models.CharField(max_length=255)),
                ("pid", models.PositiveIntegerField()),
                ("threads", models.PositiveSmallIntegerField()),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("seen_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("lease_generation", models.PositiveIntegerField(default=0)),
                ("lease_expires_at", models.DateTimeField(null=True)),
                ("kind", models.CharField(max_length=30)),
                (
                    "number",
                    models.PositiveIntegerField(help_text="The issue or pull request, if it is about one.", null=True),
                ),
                ("title", models.TextField(default="")),
                ("params", models.JSONField(default=dict)),
                ("unique_key", models.CharField(max_length=300, null=True, unique=True)),
                ("started_by", models.CharField(default="", max_length=150)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("waiting", "Waiting"),
                            ("completed", "Completed"),
                            ("failed", "Failed"),
                            ("stopped", "Stopped"),
                            ("skipped", "Skipped"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                (
                    "urgent",
                    models.BooleanField(default=True, help_text="Someone is likely to be watching, so it goes first."),
                ),
                ("not_before", models.DateTimeField(null=True)),
                ("awaits_children", models.BooleanField(default=False)),
                (
                    "memo",
                    models.JSONField(
                        default=dict, help_text="What the handler has done, so that it resumes where it was."
                    ),
                ),
                (
                    "setbacks",
                    models.PositiveSmallIntegerField(default=0, help_text="Lost workers and passing outages so far."),
                ),
                ("last_step", models.PositiveIntegerField(default=0)),
                (
                    "summary",
                    models.TextField(default="", help_text="The result, or why it failed, waits or was skipped."),
                ),
                (
                    "fault",
                    models.CharField(
                        choices=[
                            ("set-up", "The set-up needs attention"),
                            ("work", "The work itself failed"),
                            ("budget-exceeded", "It went over its budget"),
                        ],
                        default="",
                        max_length=20,
                    ),
                ),
                ("turns", models.PositiveIntegerField(default=0)),
                ("tool_calls", models.PositiveIntegerField(default=0)),
                ("input_tokens", models.PositiveBigIntegerField(default=0, help_text="Cached ones included.")),
                ("cached_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                (
                    "cost",
                    models.FloatField(
                        default=0, help_text="US dollars; empty when a model's price is unknown.", null=True
                    ),
                ),
                ("seconds", models.FloatField(default=0, help_text="Spent working; waiting is free.")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "parent",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="children", to="runs.run"
                    ),
                ),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="memory.repository"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RunCard",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200)),
                ("awaited", models.BooleanField(default=False)),
                (
                    "card",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="proposal", to="approvals.card"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="cards", to="runs.run"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Schedule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200)),
                ("kind", models.CharField(max_length=30)),
                ("title", models.TextField(default="")),
                ("params", models.JSONField(default=dict)),
                ("cron", models.CharField(max_length=200)),
                ("zone", models.CharField(default="UTC", max_length=64)),
                ("next_at", models.DateTimeField(db_index=True)),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="schedules", to="memory.repository"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sequence", models.PositiveIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("note", "Note"),
                            ("prompt", "Prompt"),
                            ("model", "Model"),
                            ("tool", "Tool"),
                            ("card", "Card"),
                            ("output", "Output"),
                            ("error", "Error"),
                        ],
                        max_length=10,
                    ),
                ),
                ("text", models.TextField(default="")),
                ("data", models.JSONField(default=dict)),
                (
                    "conversation",
                    models.CharField(default="", help_text="Which agent's transcript it is part of.", max_length=100),
                ),
                ("cost", models.FloatField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "card",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="steps",
                        to="approvals.card",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="steps", to="runs.run"),
                ),
            ],
            options={
                "ordering": ["sequence"],
            },
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["state", "repository", "-urgent", "id"], name="runs_run_state_602cb6_idx"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["repository", "number"], name="runs_run_reposit_4dbdfd_idx"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["parent", "state"], name="runs_run_parent__8bcc8a_idx"),
        ),
        migrations.AddConstraint(
            model_name="runcard",
            constraint=models.UniqueConstraint(fields=("run", "key"), name="run_card_unique"),
        ),
        migrations.AddConstraint(
            model_name="schedule",
            constraint=models.UniqueConstraint(fields=("repository", "key"), name="schedule_unique"),
        ),
        migrations.AddIndex(
            model_name="step",
            index=models.Index(condition=models.Q(("cost__isnull", False)), fields=["created_at"], name="step_spend"),
        ),
        migrations.AddConstraint(
            model_name="step",
            constraint=models.UniqueConstraint(fields=("run", "sequence"), name="step_unique"),
        ),
    ]
