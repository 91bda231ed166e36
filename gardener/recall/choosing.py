"""Which repository a page is about, where the navigation's link names none."""

from typing import Any

from django.http import Http404, HttpRequest

from gardener.accounts.access import repositories_for


def repository_choice(request: HttpRequest, pk: int | None) -> dict[str, Any]:
    """Template context: `repository` (None if the visitor has none), and `repositories` to switch between."""
    repositories = list(repositories_for(request.user))
    repository = next((each for each in repositories if pk in (None, each.pk)), None)
    if repository is None and pk is not None:
        raise Http404
    return {"repository": repository, "repositories": repositories}
