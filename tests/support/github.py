"""The `github` fixture: a stand-in GitHub on loopback.

    repo = github.repository("acme/widgets", {"widgets.py": "..."}, labels=["bug"])
    issue = repo.issue("It breaks", "Like this", author="reporter")
    repo.comment(issue.number, "Same here", author="bystander")
    github.fail("POST", "*/comments", 502, applied=True)
    ...  # point the product at github.url with github.token
    assert [write.path for write in github.writes] == ["/repos/acme/widgets/issues/1/comments"]
    assert len(issue.comments) == 2

A test fails if its traffic departs from GitHub's description, unless it clears `github.violations`.
Faults and extra routes are in tests/standin/server.py; what people can do is in gardener/demo/standin/state.py.
"""

import pytest


@pytest.fixture
def github(tmp_path_factory):
    from tests.standin.server import GitHub

    server = GitHub(tmp_path_factory.mktemp("github"), validate=True)
    server.start()
    yield server
    server.stop()
    assert not server.violations, "\n".join(server.violations[:10])
