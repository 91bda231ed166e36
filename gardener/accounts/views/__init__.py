from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from gardener.accounts.access import Row


def chosen(request: HttpRequest, rows: QuerySet[Row]) -> Row:
    """The row whose button was pressed."""
    try:
        return get_object_or_404(rows, pk=int(request.POST.get("id", "")))
    except ValueError:
        raise Http404 from None
