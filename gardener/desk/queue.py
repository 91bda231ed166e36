"""The list of reviews. A page costs the same few indexed queries however long the queue is."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, TypeVar

from django.db.models import CharField, Exists, F, Model, OuterRef, Q, QuerySet
from django.db.models.functions import Cast
from django.db.models.lookups import In
from django.urls import reverse
from django.utils import timezone

from approvals.models import Card, CardState, Review
from gardener.runs.models import BUSY_STATES, Run, RunState
from memory.db import storable
from memory.models import DuplicateEdge, Issue, Repository, Ruling
from memory.wording import whole_number

Row = TypeVar("Row", bound=Model)
TABS = ("waiting", "unanswered", "snoozed", "done")
NARROWING = ("verdict", "kind", "card", "q")
PAGE = 30
RUNS_LOOKED_AT = 30
# Counting further would make the page slower as the queue grows, and tell nobody anything more.
MOST_COUNTED = 999
LABEL_KINDS = ("issue.label.add", "issue.label.remove")


def within(rows: QuerySet[Row], repositories: Sequence[int]) -> QuerySet[Row]:
    """Adding zero keeps SQLite on the index that gives the order; it would otherwise sort a whole repository."""
    return rows.filter(In(F("repository_id") + 0, repositories))


def review_url(review: Review) -> str:
    if review.number:
        return reverse("desk:issue", args=[review.repository_id, review.number])
    return reverse("desk:review", args=[review.pk])


def entry_id(review: Review) -> str:
    return f"entry-{review.repository_id}-{review.number or f'r{review.pk}'}"


def review_unsaved(issue: Issue) -> Review:
    """What an issue's review would be. It is stored only once somebody acts on it."""
    return Review(repository_id=issue.repository_id, key=str(issue.number), number=issue.number, title=issue.title)


def card_icon(kind: str) -> str:
    names = {"bash": "script", "label": "label", "comment": "reply", "issue": "issue"}
    return next((icon for word, icon in names.items() if word in kind), "branch")


@dataclass
class Entry:
    review: Review
    repository: Repository
    since: datetime | None
    cards: list[Card] = field(default_factory=list)
    verdict: str = ""

    @property
    def id(self) -> str:
        return entry_id(self.review)

    @property
    def url(self) -> str:
        return review_url(self.review)

    @property
    def icon(self) -> str:
        if self.review.attention:
            return "alert"
        icons = {card_icon(card.kind) for card in self.cards}
        return next((name for name in ("script", "branch", "reply", "label") if name in icons), "issue")

    @cached_property
    def summary(self) -> str:
        labels = [card for card in self.cards if card.kind == "issue.label.add"]
        words = [card.summary for card in self.cards if len(labels) < 2 or card not in labels]
        words += [f"Add {len(labels)} labels"] * (len(labels) > 1)
        return self.review.attention or " · ".join(words)


@dataclass
class Queue:
    """The reviews that `asked`, a query string, picks from `repositories`."""

    repositories: Sequence[Repository]
    asked: Mapping[str, Any]

    @cached_property
    def tab(self) -> str:
        return next((tab for tab in TABS if tab == self.asked.get("tab")), TABS[0])

    @cached_property
    def page(self) -> int:
        return whole_number(self.asked.get("page")) or 1

    @property
    def filtered(self) -> bool:
        return any(self._asked(name) for name in ("repository", *NARROWING))

    def _asked(self, name: str) -> str:
        return storable(self.asked.get(name)).strip()[:200]

    @cached_property
    def chosen(self) -> dict[int, Repository]:
        name = self._asked("repository").lower()
        return {each.pk: each for each in self.repositories if name in ("", each.full_name.lower())}

    def rows(self, tab: str) -> QuerySet[Any]:
        now = timezone.now()
        reviews = Review.objects.all()
        rows: QuerySet[Any]
        if tab == "waiting":
            rows = reviews.filter(waiting_since__isnull=False).exclude(snoozed_until__gt=now)
            rows = rows.order_by("-priority", "waiting_since")
        elif tab == "snoozed":
            rows = reviews.filter(snoozed_until__gt=now).order_by("snoozed_until")
        elif tab == "done":
            rows = reviews.filter(waiting_since=None).exclude(snoozed_until__gt=now).order_by("-changed_at")
        else:
            key = Cast(OuterRef("number"), CharField())
            snoozed = reviews.filter(repository=OuterRef("repository"), key=key, snoozed_until__gt=now)
            # `answered=False` becomes NOT answered, for which SQLite uses no index.
            rows = Issue.objects.filter(~Exists(snoozed), state="open", answered__in=[False], is_pull=False, gone=False)
            rows = rows.only("repository", "number", "title", "created_at").order_by("-created_at")
        return self._narrowed(within(rows, list(self.chosen)))

    def _narrowed(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        for word in self._asked("q").split()[:10]:
            rows = rows.filter(Q(title__icontains=word) | Q(number=whole_number(word.removeprefix("#"))))
        if ruled := {name: value for name in ("verdict", "kind") if (value := self._asked(name))}:
            rulings = Ruling.objects.filter(repository=OuterRef("repository"), number=OuterRef("number"), current=True)
            rows = rows.filter(Exists(rulings.filter(**ruled)))
        if (kind := self._asked("card")) and rows.model is Review:
            cards = Card.objects.filter(review=OuterRef("pk"), kind=kind)
            rows = rows.filter(Exists(cards if self.tab == "done" else cards.filter(state=CardState.PENDING)))
        return rows

    @cached_property
    def tabs(self) -> dict[str, str]:
        """With their counts, except under a search or filter, where counting could mean reading every row."""
        counted = () if any(map(self._asked, NARROWING)) else TABS[:2]
        counts = {tab: self.rows(tab).order_by().values("pk")[: MOST_COUNTED + 1].count() for tab in counted}
        shown = {tab: f"{MOST_COUNTED}+" if count > MOST_COUNTED else str(count or "") for tab, count in counts.items()}
        return {tab: shown.get(tab, "") for tab in TABS}

    @cached_property
    def _latest_runs(self) -> list[Run]:
        """The newest run about each subject, among the last few."""
        runs = within(
            Run.objects.only("repository", "kind", "number", "state", "summary", "created_at"), [*self.chosen]
        )
        newest = reversed(list(runs.order_by("-id")[:RUNS_LOOKED_AT]))
        return list({(run.repository_id, run.kind, run.number): run for run in newest}.values())

    @property
    def busy(self) -> int:
        return sum(run.state in BUSY_STATES for run in self._latest_runs)

    @property
    def failed(self) -> list[Run]:
        """Failed runs leave no card, so without these a broken set-up would look like an empty queue."""
        since = timezone.now() - timedelta(days=1)
        return [run for run in self._latest_runs if run.state == RunState.FAILED and run.created_at > since]

    @cached_property
    def _found(self) -> list[Review | Issue]:
        start = (self.page - 1) * PAGE
        return list(self.rows(self.tab)[start : start + PAGE + 1])

    @property
    def more(self) -> bool:
        return len(self._found) > PAGE

    @cached_property
    def entries(self) -> list[Entry]:
        entries = [self._entry(row) for row in self._found[:PAGE]]
        if self.tab == "waiting":
            entries = self._clustered(entries)
        cards = defaultdict(list)
        pending = Card.objects.filter(review__in=[entry.review.pk for entry in entries], state=CardState.PENDING)
        for card in pending.only("review", "kind", "payload", "references"):
            cards[card.review_id].append(card)
        numbers = [entry.review.number for entry in entries if entry.review.number]
        rulings = Ruling.objects.filter(repository__in=self.chosen, number__in=numbers, current=True)
        verdicts = {row[:2]: row[2] for row in rulings.values_list("repository", "number", "verdict")}
        for entry in entries:
            entry.cards = cards[entry.review.pk]
            for card in entry.cards:
                card.review = entry.review
            entry.verdict = verdicts.get((entry.repository.pk, entry.review.number or 0), "")
        return entries

    def _clustered(self, entries: list[Entry]) -> list[Entry]:
        """The issues of one cluster come together, where the first of them stood."""
        numbers = [entry.review.number for entry in entries if entry.review.number]
        edges = DuplicateEdge.objects.filter(repository__in=self.chosen, number__in=numbers, same=True)
        roots = {row[:2]: row[2] for row in edges.values_list("repository", "number", "original")}
        clusters = defaultdict(list)
        for entry in entries:
            root = roots.get((entry.repository.pk, entry.review.number or 0), entry.review.key)
            clusters[entry.repository.pk, str(root)].append(entry)
        return [entry for cluster in clusters.values() for entry in cluster]

    def _entry(self, row: Review | Issue) -> Entry:
        if isinstance(row, Issue):
            return Entry(review_unsaved(row), self.chosen[row.repository_id], row.created_at)
        since = row.snoozed_until if self.tab == "snoozed" else row.waiting_since or row.changed_at
        return Entry(row, self.chosen[row.repository_id], since)
