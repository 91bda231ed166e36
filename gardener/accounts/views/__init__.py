from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from gardener.accounts.access import Row
from memory.errors import GardenerError


def chosen(request: HttpRequest, rows: QuerySet[Row]) -> Row:
    """The row whose button was pressed."""
    try:
        return get_object_or_404(rows, pk=int(request.POST.get("id", "")))
    except ValueError:
        raise Http404 from None


@contextmanager
def refusal_shown(request: HttpRequest) -> Iterator[None]:
    """Put a service's refusal at the top of the next page, and carry on after the block."""
    try:
        yield
    except GardenerError as error:
        messages.error(request, str(error))
