"""What a label is for, whatever its spelling: `bug`, `C-bug`, `type: bug` and `kind/bug` have one role."""

import re
from collections.abc import Iterable
from functools import lru_cache

_KIND = r"(?:(?:type|kind|category|issue|is|c|t) )?"
_STATUS = r"(?:(?:status|state|triage|resolution|result|s|r) )?"
_SEVERITY = r"(?:severity|sev|impact) (?:{0})|(?:{0}) (?:severity|impact)"
_COMPONENT = re.compile(r"(?:area|component|comp|module|mod|topic|scope|package|pkg|subsystem|part|a) (.+)")

# Each role's spellings, best first, as patterns over a label's words.
ROLES = {
    "kind: bug": [_KIND + "bug", _KIND + "(?:defect|bug report|bugs)"],
    "kind: feature": [_KIND + "feature request", _KIND + "(?:new )?feature", _KIND + "enhancement"],
    "kind: question": [_KIND + "question", _KIND + "(?:support|usage(?: question)?)"],
    "kind: documentation": [_KIND + "(?:documentation|docs?)", r"(?:area|a|topic|component) (?:documentation|docs?)"],
    "verdict: reproduced": [_STATUS + "(?:reproduced|reproducible|has repro|repro confirmed)", _STATUS + "confirmed"],
    "verdict: not reproduced": [
        _STATUS + "(?:not|cannot|can ?t|can not|could not|unable to|no) repro(?:duced?|ducible)?",
        _STATUS + "(?:unreproducible|works ?for ?me)",
    ],
    "needs information": [
        _STATUS + "(?:needs?|more|awaiting|waiting for) (?:more )?(?:info|information|details)(?: needed)?",
        _STATUS + "(?:e )?needs? (?:repro|reproduction|reproducer|mre|mcve|example)",
    ],
    "severity: critical": [_SEVERITY.format("critical|blocker"), "critical"],
    "severity: high": [_SEVERITY.format("high|major")],
    "severity: medium": [_SEVERITY.format("medium|moderate|normal")],
    "severity: low": [_SEVERITY.format("low|minor|trivial")],
    "regression": [_KIND + "regression"],
    "duplicate": [_STATUS + "(?:duplicate|dup|dupe)", _KIND + "duplicate"],
}
_DECISION = re.compile(
    r"\b(?:won ?t ?fix|invalid|stale|spam|not planned|declined|locked|outdated|fixed|released"
    r"|approved|accepted|rejected)\b"
)
_DECIDED = ("verdict: reproduced", "verdict: not reproduced", "duplicate")


def label_words(name: str) -> str:
    """A name without its punctuation, emoji and case."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<!\w):[\w+-]+:(?!\w)", " ", name).lower()))


def spelling_of(role: str, catalogue: Iterable[str]) -> str | None:
    names = sorted(catalogue)
    fitting = (name for pattern in ROLES.get(role, ()) for name in names if re.fullmatch(pattern, label_words(name)))
    return next(fitting, None)


def role_of(name: str) -> str | None:
    return next((role for role in ROLES if spelling_of(role, [name])), None)


def component_spelling(component: str, catalogue: dict[str, str]) -> str | None:
    """The label for a path or module: one whose description names it, else one named after its innermost part."""
    for name, description in catalogue.items():
        if re.search(r"[/.]", component) and component in re.split(r"[\s,`]+", description):
            return name
    areas = {found[1].rstrip("s"): name for name in catalogue if (found := _COMPONENT.fullmatch(label_words(name)))}
    parts = re.split(r"[/.:\\]+", re.sub(r"(/[^/]+)\.\w{1,4}$", r"\1", component))
    keys = (label_words(part).rstrip("s") for part in [component, *reversed(parts)])
    return next((areas[key] for key in keys if key in areas), None)


@lru_cache(maxsize=10_000)
def is_decision(name: str) -> bool:
    """Whether a label records a proof or a maintainer's decision, which no likeness to other issues can supply."""
    return role_of(name) in _DECIDED or _DECISION.search(label_words(name)) is not None
