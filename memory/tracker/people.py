"""Who counts as a maintainer."""

from datetime import timedelta
from urllib.parse import quote

from django.utils import timezone

from memory.db import writing
from memory.models import Repository
from memory.tracker.client import Json, Reader
from memory.tracker.errors import Refused

MAINTAINER_ASSOCIATIONS = {"OWNER", "MEMBER", "COLLABORATOR"}
PUSHING_ROLES = {"admin", "maintain", "write"}
REMEMBERED = timedelta(hours=1)


def is_maintainer(github: Reader, login: str, association: str = "NONE") -> bool:
    """The association hides private organisation members, so outsiders are looked up."""
    return association in MAINTAINER_ASSOCIATIONS or can_push(github, login)


def can_push(github: Reader, login: str, *, remembered: timedelta = REMEMBERED) -> bool:
    if not login:
        return False
    contributors = github.repository.contributors
    if known := contributors.filter(login=login, checked_at__gt=timezone.now() - remembered).first():
        return known.can_push
    try:
        access = github.get(permission_path(github.repository, login))
    except Refused:
        access = {}
    pushes = allows_push(access)
    with writing():
        contributors.update_or_create(login=login, defaults={"can_push": pushes, "checked_at": timezone.now()})
    return pushes


def permission_path(repository: Repository, login: str) -> str:
    return f"{repository.path}/collaborators/{quote(login, safe='')}/permission"


def allows_push(access: Json) -> bool:
    """A custom role has its own name, and `permission` says what it is based on."""
    return bool({access.get("role_name"), access.get("permission")} & PUSHING_ROLES)
