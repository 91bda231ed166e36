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
            name="Project",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "revision",
                    models.CharField(default="", help_text="The commit that the tasks were read from.", max_length=64),
                ),
                ("handles", models.JSONField(default=list)),
                ("problems", models.JSONField(default=list, help_text="Those of gardener.json.")),
                ("webhook_secret_encrypted", models.TextField(default="")),
                (
                    "watching_since",
                    models.DateTimeField(help_text="Set while any task is enabled, so polling is on.", null=True),
                ),
                ("polled_at", models.DateTimeField(null=True)),
                ("branches", models.JSONField(default=dict, help_text="Each branch's commit when last polled.")),
                (
                    "repository",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="project", to="memory.repository"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "key",
                    models.CharField(help_text="Its id, or its file's path while it has no valid one.", max_length=300),
                ),
                (
                    "path",
                    models.TextField(default="", help_text="Empty for a task that no file of the repository defines."),
                ),
                ("compiled", models.JSONField(help_text="Empty while the file has errors.", null=True)),
                ("problems", models.JSONField(default=list)),
                (
                    "workflow",
                    models.TextField(default="", help_text="A generated workflow that would run it a second time."),
                ),
                ("removed", models.BooleanField(default=False)),
                ("agreed", models.JSONField(default=list, help_text="The powers that it had when it was enabled.")),
                ("enabled_by", models.CharField(default="", max_length=150)),
                ("enabled_at", models.DateTimeField(null=True)),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tasks", to="memory.repository"
                    ),
                ),
            ],
            options={
                "ordering": ["key"],
            },
        ),
        migrations.CreateModel(
            name="TaskRun",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("compiled", models.JSONField(help_text="The task as it was when the run began.")),
                (
                    "outsider",
                    models.CharField(default="", help_text="Whose runs-per-author it counts against.", max_length=100),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("revision", models.CharField(max_length=64)),
                ("patch", models.TextField(default="", help_text="The workspace: every change to the pinned commit.")),
                (
                    "last_edit",
                    models.CharField(default="", help_text="The tool call that made the patch.", max_length=200),
                ),
                (
                    "merge",
                    models.JSONField(default=dict, help_text="The base branch that was merged in, and its conflicts."),
                ),
                ("plan", models.JSONField(default=list)),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="task_run", to="runs.run"
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="admitted", to="tasks.task"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "key",
                    models.CharField(
                        help_text="GitHub's delivery id, or what polling saw.", max_length=400, unique=True
                    ),
                ),
                ("polled", models.BooleanField(default=False)),
                ("name", models.CharField(max_length=100)),
                ("body", models.BinaryField(default=b"", help_text="Dropped once handled.")),
                ("received_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "due_at",
                    models.DateTimeField(default=django.utils.timezone.now, help_text="Empty once handled.", null=True),
                ),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                ("outcome", models.TextField(default="")),
                ("identity", models.CharField(db_index=True, default="", max_length=64)),
                ("paired", models.BooleanField(default=False)),
                ("comment_id", models.BigIntegerField(db_index=True, null=True)),
                ("mentions", models.JSONField(default=list)),
                (
                    "app",
                    models.ForeignKey(
                        help_text="If it signed this.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.githubapp",
                    ),
                ),
                (
                    "attempt",
                    models.ForeignKey(
                        help_text="If it was our write.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="approvals.attempt",
                    ),
                ),
                (
                    "repository",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="memory.repository",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
                "indexes": [
                    models.Index(condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="delivery_due")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(fields=("repository", "key"), name="task_unique"),
        ),
        migrations.AddIndex(
            model_name="taskrun",
            index=models.Index(fields=["task", "created_at"], name="tasks_taskr_task_id_5d4993_idx"),
        ),
    ]
