"""One call to the Messages API, and what it cost."""

import threading
import time
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings

from memory.errors import GardenerError, SetupError
from memory.leases import LeaseLost
from memory.models import Instance

if TYPE_CHECKING:
    import anthropic

STREAM_TRIES = 3


class ModelUnavailable(SetupError):
    pass


def model_configured() -> bool:
    return bool(Instance.get().model_key_encrypted or settings.MODEL_KEY)


@cache
def _client(key: str, url: str) -> "anthropic.Anthropic":
    import anthropic

    return anthropic.Anthropic(api_key=key, base_url=url, timeout=120)


def client_get() -> "anthropic.Anthropic":
    if not (key := Instance.get().model_key):
        raise ModelUnavailable("This needs Claude, and no model key is set. Add one in Settings.")
    return _client(key, settings.MODEL_URL)


def message_create(request: dict[str, Any], cancelled: threading.Event) -> dict[str, Any]:
    """A whole message. The SDK retries a failed request, but not a stream that breaks off; this does."""
    import anthropic
    import httpx2

    for attempt in range(STREAM_TRIES):
        time.sleep(attempt * settings.RETRY_SECONDS / 2)
        try:
            if message := _stream(request, cancelled):
                return message
        except anthropic.APIStatusError as error:
            if error.status_code != 200:
                raise _explained(error, request["model"]) from None
        except anthropic.APIConnectionError:
            raise ModelUnavailable(f"The model cannot be reached at {settings.MODEL_URL}.") from None
        except httpx2.TransportError:
            continue
    raise ModelUnavailable(f"The model's answer broke off {STREAM_TRIES} times. It may be overloaded.")


def tokens_count(request: dict[str, Any]) -> int:
    """A request's size before it is sent, which costs nothing. It is 0 where the endpoint cannot say."""
    import anthropic

    try:
        return client_get().messages.count_tokens(**request).input_tokens
    except anthropic.APIError:
        return 0


def _stream(request: dict[str, Any], cancelled: threading.Event) -> dict[str, Any] | None:
    began = False
    with client_get().messages.stream(**request) as stream:
        for _ in stream:
            began = True
            if cancelled.is_set():
                raise LeaseLost
        message = stream.get_final_message() if began else None
    # The SDK is silent about a stream cut off inside a tool call; the missing stop reason gives it away.
    if message is None or message.stop_reason is None:
        return None
    return {
        "model": message.model,
        "stop_reason": message.stop_reason,
        "content": [block.to_dict() for block in message.content],
        "usage": message.usage.to_dict(),
    }


def _explained(error: "anthropic.APIStatusError", model: str) -> GardenerError:
    status = error.status_code
    if status in (401, 403):
        return ModelUnavailable("Anthropic rejected the model key. Enter a working one in Settings.")
    if status == 404:
        return ModelUnavailable(f"Anthropic does not know the model {model}.")
    if status == 429 or status >= 500:
        return ModelUnavailable(f"The model is overloaded or down (it answered {status}). Run this again later.")
    return GardenerError(f"The model refused the request ({status}): {error.message[:300]}")


def input_tokens(usage: dict[str, Any]) -> int:
    names = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    return sum(usage.get(name) or 0 for name in names)


def price(model: str, usage: dict[str, Any]) -> float | None:
    """In US dollars; None, never 0, for a model whose price is not known."""
    from genai_prices import Usage, calc_price

    counted = Usage(
        input_tokens=input_tokens(usage),
        cache_read_tokens=usage.get("cache_read_input_tokens") or 0,
        cache_write_tokens=usage.get("cache_creation_input_tokens") or 0,
        output_tokens=usage.get("output_tokens") or 0,
    )
    try:
        return float(calc_price(counted, model, provider_id="anthropic").total_price)
    except LookupError:
        return None
