"""Filling a card's references with the ids and URLs that earlier cards of its review produced."""

import copy
import re
from typing import Any

from approvals.effects import effect_load
from approvals.effects.base import Effect, Outputs
from approvals.models import Card

PLACEHOLDER = re.compile(r"\{\{([\w-]+)\}\}")


def payload_fill(payload: dict[str, Any], references: dict[str, Any], outputs: dict[str, Outputs]) -> dict[str, Any]:
    """`references` maps a JSON pointer to {step, output}, or to {placeholders: {name: {step, output}}}."""
    payload = copy.deepcopy(payload)
    for pointer, reference in references.items():
        *parents, last = (part.replace("~1", "/").replace("~0", "~") for part in pointer.split("/")[1:])
        holder: Any = payload
        for part in parents:
            holder = holder[int(part) if isinstance(holder, list) else part]
        key = int(last) if isinstance(holder, list) else last
        if "placeholders" in reference:
            values = {name: outputs[each["step"]][each["output"]] for name, each in reference["placeholders"].items()}
            holder[key] = _substitute(holder[key], values)
        else:
            holder[key] = outputs[reference["step"]][reference["output"]]
    return payload


def _substitute(text: str, values: dict[str, Any]) -> str:
    return PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), text)


def effect_filled(card: Card) -> Effect:
    """Every step that a reference names must be among the card's `after`."""
    if not card.references:
        return card.effect
    outputs = {earlier.name: earlier.outputs for earlier in card.after.all()}
    return effect_load(card.kind, payload_fill(card.payload, card.references, outputs))
