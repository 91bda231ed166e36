"""Small trackers for these tests."""

from datetime import UTC, datetime, timedelta

from memory.models import Label, Repository

START = datetime(2024, 1, 1, tzinfo=UTC)


def traceback(error="LookupError: no codec registered for frame 0x7f3a2c", function="decode", home="/home/a/venv"):
    return f"""```
Traceback (most recent call last):
  File "{home}/run.py", line 3, in <module>
    widgets.load(path)
  File "{home}/lib/python3.11/site-packages/widgets/codecs.py", line {len(home)}, in {function}
    return table[frame]
{error}
```"""


def repository_make(*labels):
    repository = Repository.objects.create(full_name="acme/widgets", html_url="https://github.example/acme/widgets")
    Label.objects.bulk_create(Label(repository=repository, name=name) for name in labels)
    return repository


def issue_add(repository, title, body="", **fields):
    number = repository.issues.count() + 1
    fields = {"author": f"reporter-{number}", "created_at": START + timedelta(hours=number), **fields}
    return repository.issues.create(number=number, title=title, body=body, **fields)


def labelled_history():
    """Titles with the labels that a maintainer gave them."""
    for thing in ("toolbar", "sidebar", "exporter", "printer", "parser", "uploader", "calendar", "scheduler"):
        yield f"Segfault in the {thing}", ["I-crash"]
        yield f"Typo in the guide to the {thing}", ["A-guide"]
        yield f"The {thing} is slow with large inputs", ["I-slow"]
