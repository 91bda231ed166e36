"""Every kind of effect. A module in this package declares a family; importing it is what registers it."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from django.utils.module_loading import autodiscover_modules

if TYPE_CHECKING:
    from approvals.effects.base import Effect


@cache
def effect_kinds() -> dict[str, type["Effect"]]:
    """By name. An upper package adds a kind by declaring it in its app's `effects` module."""
    from approvals.effects.base import KINDS

    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    autodiscover_modules("effects")
    return KINDS


def effect_load(kind: str, payload: dict[str, Any]) -> "Effect":
    return effect_kinds()[kind].model_validate(payload)
