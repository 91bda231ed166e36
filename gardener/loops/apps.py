from django.apps import AppConfig


class LoopsConfig(AppConfig):
    name = "gardener.loops"

    def ready(self) -> None:
        import gardener.loops.receivers  # noqa: F401
