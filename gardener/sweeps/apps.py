from django.apps import AppConfig


class SweepsConfig(AppConfig):
    name = "gardener.sweeps"

    def ready(self) -> None:
        import gardener.sweeps.cadence  # noqa: F401
