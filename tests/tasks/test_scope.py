import pytest

from gardener.tasks.tools.scope import OutOfScope, graphql_check, rest_request, rest_trimmed

HOME = "acme/widgets"


@pytest.mark.parametrize(
    "path",
    [
        "/repos/acme/widgets",
        "/repos/Acme/Widgets/pulls/1/files",
        "/users/dependabot[bot]",
        "/repos/acme/widgets/labels",
    ],
)
def test_this_repository_and_profiles_can_be_read(path):
    assert rest_request(HOME, path) == (path, {})


@pytest.mark.parametrize(
    "path",
    [
        "/repos/acme/secret/issues",
        "/repos/acme/widgets-private/issues",
        "/repos/acme/widgets/issues/../../secret/issues",
        "/repos/acme/widgets/issues/%2e%2e/%2e%2e/secret",
        "/repos/acme/widgets/issues/%252e%252e",
        "/repos/acme/widgets/hooks",
        "/repos/acme/widgets/actions/variables",
        "/repos/acme/widgets/compare/main...other:main",
        "/user",
        "/user/repos",
        "/users/maintainer/events",
        "/search/issues?q=repo:acme/secret+password",
        "/search/code?q=a+OR+b",
        "/search/repositories?q=acme",
        "http://127.0.0.1:9/repos/acme/widgets",
        "//127.0.0.1:9/repos/acme/widgets",
    ],
)
def test_anything_else_is_refused(path):
    with pytest.raises(OutOfScope):
        rest_request(HOME, path)


def test_a_search_is_held_to_the_repository():
    for terms in ("repo:{owner}/{repo}+is:pr", "is:pr"):
        assert rest_request(HOME, f"/search/issues?q={terms}")[1] == {"q": "repo:acme/widgets is:pr"}


def test_a_cross_reference_from_another_repository_is_left_out():
    timeline = [
        {"source": {"repository_url": f"https://h/repos/acme/{name}", "title": name}} for name in ("widgets", "x")
    ]
    assert [event["source"].get("title") for event in rest_trimmed(timeline, HOME)] == ["widgets", None]


def inside(fields):
    return f'{{ repository(owner: "acme", name: "widgets") {{ {fields} }} }}'


def test_review_threads_can_be_queried():
    query = """query($name: String!) { repository(owner: "acme", name: $name) { pullRequest(number: 1) {
      reviewThreads(first: 100) { nodes { id isResolved latest: comments(last: 1) { nodes { ...C } } } } } } }
      fragment C on PullRequestReviewComment { databaseId body author { login } }"""
    graphql_check(HOME, query, {"name": "widgets"})
    with pytest.raises(OutOfScope):
        graphql_check(HOME, query, {"name": "secret"})


@pytest.mark.parametrize(
    "query",
    [
        'mutation { addComment(input: {subjectId: "1", body: "x"}) { clientMutationId } }',
        inside("id") + ' mutation M { closeIssue(input: {issueId: "1"}) { clientMutationId } }',
        "{ viewer { login } }",
        '{ node(id: "1") { id } }',
        '{ user(login: "maintainer") { issues(first: 1) { nodes { title } } } }',
        inside("owner { repositories(first: 1) { nodes { name } } }"),
        inside('owner { repository(name: "secret") { name } }'),
        inside("issue(number: 1) { author { ...U } }") + " fragment U on User { issues(first: 1) { totalCount } }",
        inside("issue(number: 1) { timelineItems(first: 1) { totalCount } }"),
        inside("tempCloneToken"),
        "{",
    ],
)
def test_queries_that_write_or_leave_are_refused(query):
    with pytest.raises(OutOfScope):
        graphql_check(HOME, query, {})
