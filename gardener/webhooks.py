"""Reading and answering a signed delivery, for GitHub's events and for autopilots."""

import hashlib
import hmac
from urllib.parse import parse_qs

from django.http import HttpRequest, HttpResponse

from memory.credentials import decrypt

MOST_BYTES = 25 * 1024 * 1024
TOO_LARGE = "A delivery may have at most 25 MB."


def body_read(request: HttpRequest) -> bytes | None:
    """The raw body, or None past GitHub's own limit. Django's limit for forms stays as it is everywhere else."""
    if int(request.META.get("CONTENT_LENGTH") or 0) > MOST_BYTES:
        return None
    body = request.read(MOST_BYTES + 1)
    return body if len(body) <= MOST_BYTES else None


def signature_valid(request: HttpRequest, body: bytes, secret_encrypted: str) -> bool:
    if not (secret := decrypt(secret_encrypted)):
        return False
    expected = f"sha256={hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()}"
    return hmac.compare_digest(expected.encode(), request.headers.get("X-Hub-Signature-256", "").encode())


def form_payload(body: bytes) -> bytes:
    """The JSON inside a form-encoded delivery, which is GitHub's default for a new webhook."""
    return parse_qs(body.decode(errors="replace")).get("payload", [""])[0].encode()


def plain_answer(status: int, text: str) -> HttpResponse:
    return HttpResponse(f"{text}\n", status=status, content_type="text/plain")
