"""The queue and the review beside it. The page's own requests get only the part that they ask for."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers

from approvals.models import Card, CardState, Review
from gardener.accounts.access import has_role, owned_or_404, repositories_for, repository_or_404
from gardener.desk.entries import review_url
from gardener.desk.faces import faces_of
from gardener.desk.forms import FilterForm
from gardener.desk.queue import Queue
from gardener.desk.reviews import ReviewPage
from memory.models import Repository, Role
from memory.wording import whole_number

MOST_SCRIPTS = 50


def _queue(request: HttpRequest) -> Queue:
    return Queue(list(repositories_for(request.user)), request.GET)


def _review_page(request: HttpRequest, repository: Repository, review: Review | int) -> ReviewPage:
    can_decide = has_role(request.user, repository, Role.APPROVER)
    if isinstance(review, Review) and not review.number:
        return ReviewPage(repository, review, None, can_decide)
    number = review if isinstance(review, int) else review.number or 0
    if page := ReviewPage.of(repository, number, can_decide=can_decide):
        return page
    raise Http404


def _whole(request: HttpRequest, queue: Queue, page: ReviewPage | None, *, opened: bool) -> HttpResponse:
    context = {
        "queue": queue,
        "page": page,
        "opened": opened,
        "filters": FilterForm(queue.repositories, initial=request.GET.dict()),
        "approver": repositories_for(request.user, Role.APPROVER).exists(),
    }
    return render(request, "desk/queue.html", context)


def _opened(request: HttpRequest, page: ReviewPage) -> HttpResponse:
    if "HX-Request" in request.headers:
        return render(request, "desk/review.html", {"page": page})
    return _whole(request, _queue(request), page, opened=True)


@require_safe
def queue_show(request: HttpRequest) -> HttpResponse:
    queue = _queue(request)
    first = next((_review_page(request, entry.repository, entry.review) for entry in queue.entries), None)
    return _whole(request, queue, first, opened=False)


@require_safe
def queue_list(request: HttpRequest) -> HttpResponse:
    return render(request, "desk/list.html", {"queue": _queue(request)})


@require_safe
@vary_on_headers("HX-Request")
def issue_show(request: HttpRequest, repository: int, number: int) -> HttpResponse:
    return _opened(request, _review_page(request, repository_or_404(request, repository), number))


@require_safe
@vary_on_headers("HX-Request")
def review_show(request: HttpRequest, review: int) -> HttpResponse:
    row = owned_or_404(request, Review, review)
    return redirect(review_url(row)) if row.number else _opened(request, _review_page(request, row.repository, row))


@require_safe
def scripts_show(request: HttpRequest) -> HttpResponse:
    """The waiting scripts that have no network, of one sweep or of all, to be read and approved together."""
    queue = _queue(request)
    reviews = queue.rows("waiting").order_by()
    cards = Card.objects.filter(review__in=reviews, kind="bash", state=CardState.PENDING)
    if sweep := whole_number(request.GET.get("sweep")):
        cards = cards.filter(proposal__run__parent=sweep)
    offline = cards.filter(payload__network=False)
    shown = Card.objects.filter(pk__in=offline.values("pk")[:MOST_SCRIPTS])
    faces = faces_of(shown.select_related("review", "repository"))
    deciding = set(repositories_for(request.user, Role.APPROVER).values_list("pk", flat=True))
    context = {"faces": faces, "others": cards.count() - len(faces), "deciding": deciding}
    return render(request, "desk/scripts.html", context)
