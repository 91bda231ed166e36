"""The fitted weights that ship with Gardener. `gardener fit` writes the file."""

import json
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from memory.similar.terms import Floats

Features = dict[str, Floats]
Purpose = Literal["ranking", "labels"]

FILE = Path(__file__).with_name("weights.json")


def model_name(purpose: Purpose, *, embedded: bool) -> str:
    return f"{purpose} {'with' if embedded else 'without'} embeddings"


def weigh(features: Features, purpose: Purpose, *, embedded: bool) -> Floats:
    weights = _models()[model_name(purpose, embedded=embedded)]
    return np.asarray(sum(weights[name] * values for name, values in features.items()), np.float32)


@cache
def _models() -> dict[str, dict[str, float]]:
    return dict(json.loads(FILE.read_text())["models"])
