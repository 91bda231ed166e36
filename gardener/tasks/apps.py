from django.apps import AppConfig


class TasksConfig(AppConfig):
    name = "gardener.tasks"

    def ready(self) -> None:
        import gardener.tasks.receivers  # noqa: F401
