"""The contract check notices what it is there to notice."""

import pytest
import requests

from gardener.demo.standin import shapes

REPO = "/repos/acme/widgets"


@pytest.mark.parametrize(
    ("method", "path", "body", "fault"),
    [
        ("GET", f"{REPO}/isues", None, "no such route"),
        ("GET", f"{REPO}/issues?sort=oldest", None, "sort=oldest is not described"),
        ("GET", f"{REPO}/issues/1/comments?sort=created", None, "sort=created is not described"),
        ("POST", f"{REPO}/issues/1/comments", {"text": "Hello"}, '"body" is a required property'),
        ("PATCH", f"{REPO}/issues/1", {"state": "closed", "reason": "completed"}, "'reason' was unexpected"),
        ("PATCH", f"{REPO}/issues/1", {"state": "done"}, "is not one of"),
    ],
)
def test_a_request_outside_the_description_is_reported(github, method, path, body, fault):
    github.repository().issue("Title")
    requests.request(method, github.url + path, json=body, headers={"Authorization": f"token {github.token}"})
    assert fault in "\n".join(github.violations)
    github.violations.clear()


def test_an_answer_outside_the_description_is_reported(github, monkeypatch):
    github.repository().issue("Title")
    monkeypatch.setattr(shapes, "stamp", lambda _: "yesterday")
    requests.get(f"{github.url}{REPO}/issues/1")
    assert "created_at" in "\n".join(github.violations)
    github.violations.clear()


def test_a_query_outside_the_graphql_schema_is_reported(github):
    query = {"query": "{ viewer { shoeSize } }"}
    requests.post(f"{github.web_url}/api/graphql", json=query, headers={"Authorization": f"token {github.token}"})
    assert "Cannot query field 'shoeSize'" in github.violations.pop()
