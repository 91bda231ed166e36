"""A team's made-up history in real git, for the retro."""

import io
import json
from datetime import timedelta

import pytest

NAIVE, AWARE = "datetime.utcnow()", "datetime.now(UTC)"
COMMENT = "Use an aware datetime: utcnow is naive."


def shepherd_says(rule, text=COMMENT):
    return f"🤖 Automated comment by Shepherd\n\n**[{rule}]** MEDIUM: {text}"


class Team:
    def __init__(self, github, connect, work):
        from gardener.demo.standin.state import now

        roles = {"maintainer": "admin", "reviewer": "write", "developer": "write"}
        self.github, self.connect, self.work, self.now = github, connect, work, now()
        self.remote = github.repository("acme/widgets", {"AGENTS.md": "# Agents\n\nRun the tests.\n"}, roles=roles)
        self.repository = connect and connect(self.remote)

    def ago(self, **length):
        return self.now - timedelta(**length)

    def fix(
        self, old=NAIVE, new=AWARE, *, comment=COMMENT, rule="", author="developer", merge=True, suffix="py", at=None
    ):
        """A pull request with `old` on line 2, a comment on that line and, unless `new` is None, a fix."""
        number, remote = self.remote.last_number + 1, self.remote
        path, branch = f"src/part{number}.{suffix}", f"change-{number}"

        def source(code):
            code = code.replace("@N", str(number))
            if suffix != "py":
                return f"function part{number}(item) {{\n  {code}\n  return save(item);\n}}\n"
            code = f"value{number} = {code}" if code in (NAIVE, AWARE) else code
            return f"def part{number}(item):\n" + f"    {code}\n" * bool(code) + "    return save(item)\n"

        remote.commit({path: source(old)}, f"Add part {number}", branch=branch, author=author, at=at)
        pull = remote.pull(branch, f"Add part {number}", author=author)
        pull.path, pull.fix = path, None
        if comment:
            remote.thread(pull, path, 2, shepherd_says(rule, comment) if rule else comment)
        if new is not None:
            trailers = f"\n\nShepherd: triage\nShepherd-Fixes: {rule}" * bool(rule)
            pull.fix = remote.commit({path: source(new)}, f"Address review{trailers}", branch=branch, at=at)
        if rule:
            self.status(pull, "success")
        if merge:
            self.merge(pull, at=at)
        return pull

    def status(self, pull, state, **fields):
        self.remote.statuses.append(
            {"sha": self.remote.tip(pull.head), "context": "shepherd", "state": state, **fields}
        )

    def merge(self, pull, *, squash=False, at=None):
        parents, title = ["main"] if squash else ["main", pull.head], f"{pull.issue.title} (#{pull.number})"
        pull.merge_commit = self.remote.merge(pull.head, into="main", parents=parents, message=title)
        self.remote.close(pull.number)
        if at:
            self.remote.edit(pull.number, closed_at=at, updated_at=at)

    def retro(self, *arguments):
        from django.core.management import call_command

        call_command("retro", "acme/widgets", *map(str, arguments), "--json", stdout=(out := io.StringIO()))
        return json.loads(out.getvalue())

    def pending(self):
        return list(self.repository.cards.filter(state="pending"))


class Recorder:
    """Spans written by the real OpenTelemetry SDK. Times are seconds after `origin`."""

    def __init__(self, origin):
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import SimpleSpanProcessor
        from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

        self.exporter, provider = InMemorySpanExporter(), TracerProvider(shutdown_on_exit=False)
        provider.add_span_processor(SimpleSpanProcessor(self.exporter))
        self.tracer, self.origin = provider.get_tracer("shepherd"), int(origin.timestamp())

    def span(self, name, start, end, attributes=None, *, parent=None, error=False):
        from opentelemetry.trace import StatusCode, set_span_in_context

        context, times = parent and set_span_in_context(parent), [(self.origin + at) * 10**9 for at in (start, end)]
        span = self.tracer.start_span(name, context, attributes=attributes, start_time=times[0])
        span.set_status(StatusCode.ERROR if error else StatusCode.UNSET)
        span.end(times[1])
        return span

    def root(self, name, number, revision, start, end, attributes=None, *, repository="acme/widgets"):
        about = {"vcs.repository.name": repository, "vcs.change.id": str(number), "vcs.ref.head.revision": revision}
        return self.span(name, start, end, about | (attributes or {}))

    def stage(self, root, stage, start, end, outcome="ok", **options):
        attributes = {"shepherd.stage": stage, "shepherd.outcome": outcome}
        return self.span(f"shepherd.{stage}", start, end, attributes, parent=root, **options)

    @property
    def spans(self):
        return self.exporter.get_finished_spans()

    def document(self, spans=None, **options):
        """The SDK's OTLP message in protobuf's JSON, which has base64 ids."""
        from google.protobuf.json_format import MessageToDict
        from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans

        return MessageToDict(encode_spans(spans or self.spans), **options)


@pytest.fixture
def team(github, connect, work):
    return Team(github, connect, work)
