from django.apps import AppConfig


class RunsConfig(AppConfig):
    name = "gardener.runs"

    def ready(self) -> None:
        import gardener.runs.receivers  # noqa: F401
