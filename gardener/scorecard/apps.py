from importlib import import_module

from django.apps import AppConfig


class ScorecardConfig(AppConfig):
    name = "gardener.scorecard"

    def ready(self) -> None:
        import_module("memory.similar.history")
        import_module("gardener.scorecard.receivers")
