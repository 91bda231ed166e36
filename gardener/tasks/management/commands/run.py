from typing import Any

from django.core.management import CommandParser

from approvals.decisions import OPERATOR
from gardener.management.base import GardenerCommand
from gardener.runs.models import Run, RunState
from gardener.runs.work import work_follow
from gardener.tasks.events import SubjectKind
from gardener.tasks.services import sub_issues_warning, task_named, task_run_by_hand
from memory.errors import GardenerError
from memory.models import Repository
from memory.tracker.sync import repository_sync

KINDS: tuple[SubjectKind, ...] = ("issue", "pull_request", "discussion")


class Command(GardenerCommand):
    help = "Run an enabled task by hand. What it proposes waits on cards."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="OWNER/NAME")
        parser.add_argument("task", metavar="TASK", help="its id")
        subject = parser.add_mutually_exclusive_group()
        for kind in KINDS:
            subject.add_argument(f"--{kind.replace('_', '-')}", type=int, metavar="NUMBER")
        parser.add_argument("--prompt", default="", help="a request to go with the task's instructions")
        parser.add_argument("--force", action="store_true", help="hand over an issue even if it has sub-issues")

    def handle(self, *, name: str, task: str, prompt: str, force: bool, **options: Any) -> None:
        repository = Repository.named(name)
        kind = next((kind for kind in KINDS if options[kind] is not None), None)
        number = options[kind] if kind else None
        if number is not None and not 0 < number < 2**31:
            raise GardenerError(f"{number} is not a number that GitHub gives out.")
        repository_sync(repository)
        if number and not force and (epic := repository.issues.filter(number=number, sub_issues__gt=0).first()):
            raise GardenerError(f"{sub_issues_warning(epic)} To go on anyway, add --force.")
        chosen = task_named(repository, task)
        run = task_run_by_hand(task=chosen, by=OPERATOR, subject_kind=kind, number=number, request=prompt)
        work_follow(None if chosen.spec.loop else [repository])  # A loop works in other repositories too.
        self.report(Run.objects.get(pk=run.pk))

    def report(self, run: Run) -> None:
        if run.state == RunState.FAILED:
            raise GardenerError(f"Run {run.pk} failed ({run.fault}): {run.summary}")
        self.say(f"Run {run.pk}: {run.state}. {run.summary}".strip())
        for proposal in run.cards.select_related("card").order_by("id"):
            card = proposal.card
            self.say(f"{card.pk}  {card.state}  {card.kind}  {card.effect.summary()}")
