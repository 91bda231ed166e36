"""The stand-in has the habits of GitHub that other tests lean on."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import requests

ISSUES = "/repos/acme/widgets/issues"


@pytest.fixture
def call(github):
    with requests.Session() as session:
        session.headers["Authorization"] = f"token {github.token}"
        yield lambda method, path, **options: session.request(method, github.url + path, **options)


def test_a_wrong_token_is_refused_and_a_private_repository_hidden(github, call):
    github.repository(private=True)
    assert call("GET", "/user").json()["login"] == "maintainer"
    assert call("GET", "/repos/acme/widgets").json()["permissions"]["admin"]
    assert call("GET", "/user", headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert call("GET", ISSUES, headers={"Authorization": f"Bearer {github.token_for('stranger')}"}).status_code == 404


def test_listing_filters_sorts_pages_and_answers_not_modified(github, call):
    repo, start = github.repository(), datetime(2024, 1, 1, tzinfo=UTC)
    for day in range(5):
        repo.issue("Title", None, author=None, at=start + timedelta(days=day), pull_request=day == 2)
    query = {"since": "2024-01-02T00:00:00Z", "sort": "updated", "direction": "asc", "per_page": 3}
    first = call("GET", ISSUES, params=query)
    assert [(item["number"], "pull_request" in item) for item in first.json()] == [(2, False), (3, True), (4, False)]
    assert [item["number"] for item in requests.get(first.links["next"]["url"]).json()] == [5]
    assert call("GET", ISSUES, params=query, headers={"If-None-Match": first.headers["ETag"]}).status_code == 304


def test_writes_change_the_issue_and_leave_events(github, call):
    repo = github.repository(labels=["area/ui"])
    original, issue = repo.issue("First"), repo.issue("Again")
    call("POST", f"{ISSUES}/2/labels", json={"labels": ["area/ui", "new"]})
    call("DELETE", f"{ISSUES}/2/labels/area%2Fui")
    call("POST", f"{ISSUES}/2/comments", json={"body": "Seen before"})
    call(
        "PATCH", f"{ISSUES}/2", json={"state": "closed", "state_reason": "duplicate", "duplicate_issue_id": original.id}
    )
    assert (issue.labels, issue.state_reason, len(github.writes)) == (["new"], "duplicate", 4)
    assert [e["event"] for e in call("GET", f"{ISSUES}/2/events").json()] == ["labeled"] * 2 + ["unlabeled", "closed"]
    assert call("GET", f"{ISSUES}/events").json()[0]["issue"]["number"] == 2
    assert call("GET", f"{ISSUES}/comments").json()[0]["body"] == "Seen before"
    assert call("GET", "/repos/acme/widgets/collaborators/reporter/permission").json()["role_name"] == "read"


def test_transferred_and_deleted_issues(github, call):
    repo = github.repository()
    repo.transfer(repo.issue("Moved").number, github.repository("acme/other"))
    repo.delete_issue(repo.issue("Spam").number)
    assert call("GET", f"{ISSUES}/1").json()["repository_url"].endswith("acme/other")
    assert call("GET", f"{ISSUES}/2").status_code == 410


@pytest.mark.parametrize("applied", [False, True])
def test_faults_strike_before_or_after_the_work(github, call, applied):
    issue = github.repository().issue("Title")

    def post():
        return call("POST", f"{ISSUES}/1/comments", json={"body": "Hello"})

    github.fail("POST", "*/comments", applied=applied)
    assert post().status_code == 502
    github.drop("POST", "*/comments", applied=applied)
    with pytest.raises(requests.ConnectionError):
        post()
    held = github.hang("POST", "*/comments", applied=applied)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(post)
        held.reached.wait()
        assert len(requests.get(f"{github.url}{ISSUES}/1/comments").json()) == 3 * applied
        held.release()
        assert answer.result().status_code == 201
    assert len(issue.comments) == 1 + 2 * applied


def test_rate_limits_outages_and_extra_routes(github, call):
    github.route("GET", "/zen")(lambda: "Keep it simple")
    github.rate_limit("*", "*", primary=True)
    assert call("GET", "/zen").headers["X-RateLimit-Remaining"] == "0"
    github.stop()
    with pytest.raises(requests.ConnectionError):
        call("GET", "/zen")
    github.start()
    assert call("GET", "/zen").text == "Keep it simple"


def test_cloning_over_http_needs_a_token(github, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_TERMINAL_PROMPT", "0")
    github.clone_over_http = True
    repo = github.repository(files={"a.txt": "one", "b.txt": "two"})
    repo.commit({"a.txt": None, "link": ("120000", "b.txt")})

    def clone(url):
        return subprocess.run(["git", "-c", "credential.helper=", "clone", "-q", url, tmp_path / "copy"]).returncode

    assert clone(github.clone_url(repo)) != 0
    assert clone(github.clone_url(repo).replace("//", f"//x:{github.token}@")) == 0
    assert {path.name: path.read_text() for path in tmp_path.glob("copy/[!.]*")} == {"b.txt": "two", "link": "two"}
