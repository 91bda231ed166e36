from datetime import timedelta

from django.db import connection
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from approvals.models import OPEN_STATES, Card
from gardener.accounts.access import repositories_for
from gardener.runs.budget import spent_today
from gardener.runs.models import LIVE_STATES, Run, Worker
from gardener.runs.work import workers_alive
from memory.similar.services import index_behind


@require_safe
def status(request: HttpRequest) -> HttpResponse:
    repositories = repositories_for(request.user)
    runs = Run.objects.filter(repository__in=repositories, state__in=LIVE_STATES)
    cards = Card.objects.filter(repository__in=repositories, state__in=OPEN_STATES)
    states = [str(state) for state in (*LIVE_STATES, *OPEN_STATES)]
    backlog = {repository.pk: dict.fromkeys(states, 0) for repository in repositories}
    for rows in (runs, cards):
        for repository, state, count in rows.order_by().values_list("repository", "state").annotate(Count("id")):
            backlog[repository][state] = count
    context = {
        "rows": [(repository, backlog[repository.pk], index_behind(repository)) for repository in repositories],
        "totals": {state: sum(each[state] for each in backlog.values()) for state in states},
        "oldest_queued": runs.filter(state="queued").aggregate(at=Min("created_at"))["at"],
        "alive": list(workers_alive().values_list("pk", flat=True)),
    }
    if request.user.is_superuser:
        context |= {
            "workers": Worker.objects.filter(seen_at__gt=timezone.now() - timedelta(hours=1)).order_by("-seen_at"),
            "database": connection.display_name,
            "spent": spent_today(),
        }
    return render(request, "operations/status.html", context)
