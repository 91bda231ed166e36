import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from memory.models import Role
from tests.tasks.files import task_text


def member(here, role):
    user = User.objects.create_user(f"role-{role}")
    if role:
        here.repository.members.create(user=user, role=role)
    here.client.force_login(user)
    return user


@pytest.mark.parametrize(
    ("role", "statuses"),
    [
        (None, [404, 404, 404, 404, 404, 404]),
        (Role.VIEWER, [200, 200, 403, 403, 403, 403]),
        (Role.APPROVER, [200, 200, 302, 302, 403, 403]),
        (Role.ADMIN, [200, 200, 302, 302, 302, 200]),
    ],
)
def test_who_may_see_run_and_enable(bench, role, statuses):
    here = bench(task_text())
    member(here, role)
    client, task, pk = here.client, here.task(), here.repository.pk
    subject = {"subject_kind": "issue", "number": 1}
    answers = [
        client.get(task.get_absolute_url()),
        client.get(reverse("tasks:starters", args=[pk])),
        client.post(task.get_absolute_url(), subject),
        client.post(reverse("tasks:hand-over"), {"task": task.pk, **subject}),
        client.post(reverse("tasks:switch", args=[task.pk]), {"off": ""}),
        client.get(reverse("tasks:webhook-settings", args=[pk])),
    ]
    assert [answer.status_code for answer in answers] == statuses
    assert len(here.runs()) == (statuses[2] == 302)  # Asking twice starts one run.
    assert (b"Helper" in client.get(reverse("tasks:list")).content) == bool(role)
    assert client.get(reverse("tasks:switch", args=[task.pk])).status_code == 405


def test_enabling_warns_of_the_old_workflow_and_names_the_model(bench):
    files = {".github/workflows/gardener-a-b.yml": "on: issues"}
    here = bench(task_text(id="a.b", model="openai/x", name="<b>Bold"), enable=False, files=files)
    member(here, Role.ADMIN)
    task = here.task("a.b")
    text = here.client.get(task.get_absolute_url()).text
    assert "asks for openai/x, which Gardener cannot call" in text and "still exists" in text and "<b>Bold" not in text
    for confirmation, state in [({}, "off"), ({"despite_workflow": "on"}, "on")]:
        here.client.post(reverse("tasks:switch", args=[task.pk]), {"power": list(task.spec.powers), **confirmation})
        assert here.task("a.b").state == state


def test_a_broken_file_shows_its_line_and_fix(bench):
    here = bench(task_text(id="Bad"), enable=False)
    member(here, Role.VIEWER)
    text = here.client.get(here.repository.tasks.get().get_absolute_url()).text
    assert ".gardener/tasks/t0/TASK.md:3" in text and "lower-case letters" in text


def test_handing_over_an_issue_with_sub_issues_warns_first_and_keeps_the_request(bench):
    here = bench(task_text())
    member(here, Role.APPROVER)
    here.repository.issues.update(sub_issues=2)
    assert "has 2 sub-issues" in here.client.get(reverse("desk:issue", args=[here.repository.pk, 1])).text
    form = {"task": here.task().pk, "subject_kind": "issue", "number": 1, "request": "My own words"}
    text = here.client.post(reverse("tasks:hand-over"), form).text
    assert "has 2 sub-issues" in text and "My own words" in text and here.runs() == []
    here.client.post(reverse("tasks:hand-over"), form | {"despite_sub_issues": "on"})
    assert here.runs()[0].params["request"] == "My own words"


def test_the_secret_on_the_page_signs_deliveries(bench):
    here = bench()
    member(here, Role.ADMIN)
    page = here.client.post(reverse("tasks:webhook-settings", args=[here.repository.pk]), follow=True)
    assert here.post("ping", {}).status_code == 403
    assert here.post("ping", {}, secret=page.context["secret"]).status_code == 202
