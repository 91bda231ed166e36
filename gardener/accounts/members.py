"""Changing who may do what. Nobody changes their own standing, and each change re-reads that of whoever makes it."""

from django.contrib.auth.models import User

from gardener.accounts.access import has_role
from gardener.accounts.links import admins
from gardener.accounts.models import Link
from memory.db import writing
from memory.errors import GardenerError
from memory.models import Member, Repository, Role


def _may_change(by: User, user: User, repository: Repository | None = None) -> None:
    if by == user:
        raise GardenerError("You cannot change your own role. Ask another admin.")
    by.refresh_from_db()
    if not (has_role(by, repository, Role.ADMIN) if repository else admins().contains(by)):
        raise GardenerError("You are no longer an admin.")


def member_set(*, repository: Repository, user: User, role: int, by: User) -> None:
    """From then on the role is the admin's choice, whatever GitHub says."""
    with writing():
        _may_change(by, user, repository)
        repository.members.update_or_create(user=user, defaults={"role": role, "github_confirmed_at": None})


def member_remove(*, member: Member, by: User) -> None:
    with writing():
        _may_change(by, member.user, member.repository)
        member.delete()
        member.repository.invitations.filter(invited_by=member.user).delete()


def account_change(*, user: User, by: User, **standing: bool) -> None:
    with writing():
        _may_change(by, user)
        User.objects.filter(pk=user.pk).update(**standing)
        Link.objects.filter(user=user).delete()
