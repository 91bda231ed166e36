import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("memory", "0001_initial"),
        ("runs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Sweep",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "scope",
                    models.CharField(
                        choices=[
                            ("changed", "What changed since the cursor"),
                            ("open", "All open issues"),
                            ("chosen", "Chosen issues"),
                            ("backlog", "A batch of the backlog"),
                        ],
                        max_length=10,
                    ),
                ),
                ("cursor_before", models.DateTimeField()),
                ("cursor_after", models.DateTimeField()),
                ("revision", models.CharField(default="", help_text="The default branch's commit.", max_length=64)),
                (
                    "unchanged",
                    models.PositiveIntegerField(default=0, help_text="Looked at, and found to have no human change."),
                ),
                ("passed_over", models.JSONField(default=dict, help_text="{number: why it could not be taken}.")),
                ("sync_error", models.TextField(default="")),
                (
                    "waiting_earlier",
                    models.PositiveIntegerField(default=0, help_text="Other reviews that waited when it ended."),
                ),
                ("summary", models.TextField(default="")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "stamp",
                    models.CharField(
                        default="", help_text="The state of the records at the last revision.", max_length=200
                    ),
                ),
                (
                    "settled",
                    models.BooleanField(default=False, help_text="Nothing is left that could change its digest."),
                ),
                ("revise_after", models.DateTimeField(default=django.utils.timezone.now)),
                ("seen_on_github", models.JSONField(default=list, help_text="Cards that the grader has confirmed.")),
                ("trends", models.JSONField(default=list)),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sweeps", to="memory.repository"
                    ),
                ),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sweep", to="runs.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Digest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.PositiveIntegerField()),
                ("current", models.BooleanField(default=True)),
                ("sha256", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "grade",
                    models.CharField(
                        choices=[
                            ("satisfied", "Satisfied"),
                            ("failed", "Not satisfied"),
                            ("unconfirmed", "GitHub could not be asked"),
                        ],
                        default="",
                        max_length=12,
                    ),
                ),
                ("problems", models.JSONField(default=list)),
                ("checks", models.PositiveIntegerField(default=0)),
                ("graded_at", models.DateTimeField(null=True)),
                (
                    "grade_after",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="Set while a grading is due.", null=True
                    ),
                ),
                (
                    "sections",
                    models.JSONField(
                        default=list, help_text="The same content for the page, with long tables cut short."
                    ),
                ),
                (
                    "text",
                    models.TextField(help_text="Markdown. Emptied in old revisions, of which only the hash is kept."),
                ),
                (
                    "sweep",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="digests", to="sweeps.sweep"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="sweep",
            index=models.Index(fields=["repository", "-id"], name="sweeps_swee_reposit_19ed6a_idx"),
        ),
        migrations.AddIndex(
            model_name="sweep",
            index=models.Index(condition=models.Q(("settled", False)), fields=["revise_after"], name="sweep_unsettled"),
        ),
        migrations.AddIndex(
            model_name="digest",
            index=models.Index(
                condition=models.Q(("grade_after__isnull", False)), fields=["grade_after"], name="digest_ungraded"
            ),
        ),
        migrations.AddConstraint(
            model_name="digest",
            constraint=models.UniqueConstraint(fields=("sweep", "revision"), name="digest_unique"),
        ),
        migrations.AddConstraint(
            model_name="digest",
            constraint=models.UniqueConstraint(
                condition=models.Q(("current", True)), fields=("sweep",), name="one_current_digest"
            ),
        ),
    ]
