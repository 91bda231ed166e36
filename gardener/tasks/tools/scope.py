"""What provider.api.read may reach: this repository and public user data, though the token can often see far more."""

import re
from typing import Any
from urllib.parse import parse_qsl, unquote

from memory.errors import GardenerError

# Settings, secrets, security alerts and forks are left out on purpose.
_REPOSITORY_PARTS = re.compile(
    r"(/(issues|pulls|labels|milestones|assignees|commits|compare|contents|readme|git|branches|tags|releases|comments"
    r"|statuses|check-runs|check-suites|discussions|contributors|languages|license|topics|rules/branches"
    r"|actions/(runs|jobs|workflows)|collaborators/[^/]+/permission)(/.*)?)?"
)
_SEARCHES = ("/search/issues", "/search/code", "/search/commits")
PUBLIC_USER = {"login", "id", "node_id", "type", "name", "bio", "company", "html_url", "created_at", "public_repos"}

_PAGING = {"nodes", "edges", "node", "pageInfo"}
# Fields whose objects belong to the same repository. No others may be opened, since most of the graph is connected.
_INSIDE = _PAGING | {
    *("issue", "issues", "issueOrPullRequest", "pullRequest", "pullRequests", "discussion", "discussions"),
    *("comments", "replies", "replyTo", "answer", "category", "discussionCategories", "reactionGroups", "reactions"),
    *("reviews", "latestReviews", "pullRequestReview", "reviewThreads", "reviewRequests", "files"),
    *("label", "labels", "milestone", "milestones", "issueType", "release", "releases", "latestRelease", "tagCommit"),
    *("commit", "commits", "originalCommit", "mergeCommit", "parents", "history", "tree", "entries", "object"),
    *("ref", "refs", "defaultBranchRef", "baseRef", "target"),
    *("statusCheckRollup", "status", "contexts", "checkSuite", "checkSuites", "checkRuns", "annotations"),
}
# Fields that lead to a person or another repository, of which only the name may be read.
_NAMED = {
    *("author", "editor", "user", "owner", "assignees", "assignableUsers", "participants", "requestedReviewer"),
    *("committer", "mergedBy", "resolvedBy", "app", "repository", "headRepository", "headRepositoryOwner"),
}
_NAMES = {"__typename", "id", "databaseId", "login", "name", "nameWithOwner", "slug", "url", "date", "totalCount"}
_CURSORS = {"cursor", "hasNextPage", "hasPreviousPage", "startCursor", "endCursor"}


class OutOfScope(GardenerError):
    pass


def rest_request(full_name: str, address: str) -> tuple[str, dict[str, str]]:
    """The path and query to send for what the model asked."""
    address = address.replace("{owner}/{repo}", full_name)
    path, _, query_text = address.partition("?")
    query = dict(parse_qsl(query_text))
    plain = unquote(path)
    if re.search(r"[\x00-\x1f#\\%;]|//|(^|/)\.\.?(/|$)", plain) or not path.startswith("/"):
        raise OutOfScope("Give a plain API path, such as /repos/{owner}/{repo}/issues/1.")
    if path in _SEARCHES:
        return path, query | {"q": _search_terms(full_name, query.get("q", ""))}
    if re.fullmatch(r"/users/[\w-]+(\[bot\])?|/user/[0-9]+", plain):
        return path, {}
    home = f"/repos/{full_name}"
    rest = plain[len(home) :].removesuffix("/")
    inside = path.lower().startswith(home.lower()) and _REPOSITORY_PARTS.fullmatch(rest)
    # `owner:branch` in a comparison names a fork.
    if not inside or (rest.startswith("/compare") and ":" in rest):
        raise OutOfScope(
            f"Only the code, issues, pull requests, checks and releases of {full_name} can be read, "
            "besides /users/LOGIN and /search/issues, /search/code and /search/commits."
        )
    return path, query


def _search_terms(full_name: str, terms: str) -> str:
    own = f"repo:{full_name}"
    terms = " ".join(word for word in terms.split() if word.lower() != own.lower())
    if re.search(r"(?i:\b(repo|org|user|owner|enterprise):)|\b(OR|NOT)\b", terms):
        raise OutOfScope(f"A search covers only {full_name}: leave out other owners, and OR and NOT.")
    return f"{own} {terms}"


def rest_trimmed(value: Any, full_name: str) -> Any:
    """An answer without items of other repositories, as timelines hold, or API links, which only cost tokens."""
    if isinstance(value, list):
        return [rest_trimmed(item, full_name) for item in value]
    if not isinstance(value, dict):
        return value
    owner = value.get("repository")
    home = value.get("repository_url") or (owner.get("url") if isinstance(owner, dict) else None)
    if home and not home.lower().endswith(f"/repos/{full_name.lower()}"):
        return {"omitted": "This belongs to another repository."}
    if "full_name" in value and value["full_name"].lower() != full_name.lower():
        return {"id": value.get("id"), "full_name": value["full_name"]}
    return {
        key: rest_trimmed(item, full_name)
        for key, item in value.items()
        if key == "html_url" or not (key.endswith("url") or key in ("_links", "temp_clone_token"))
    }


def graphql_check(full_name: str, query: str, variables: dict[str, Any]) -> None:
    from graphql import FragmentDefinitionNode, GraphQLError, OperationDefinitionNode, OperationType, parse

    try:
        definitions = parse(query, max_tokens=2000).definitions
    except (GraphQLError, RecursionError) as error:
        raise OutOfScope(f"This is not a GraphQL query: {error}") from None
    fragments = [node for node in definitions if isinstance(node, FragmentDefinitionNode)]
    operations = [node for node in definitions if not isinstance(node, FragmentDefinitionNode)]
    walk = _Walk(full_name, variables, fragments)
    for node in operations:
        if not isinstance(node, OperationDefinitionNode) or node.operation != OperationType.QUERY:
            raise OutOfScope("Only GraphQL queries are taken. Changes go in the plan.")
        walk.selections(node, "root")


class _Walk:
    def __init__(self, full_name: str, variables: dict[str, Any], fragments: list[Any]) -> None:
        self.full_name, self.variables, self.fragments = full_name, variables, fragments
        self.seen: set[tuple[str, str]] = set()

    def selections(self, parent: Any, place: str) -> None:
        for node in parent.selection_set.selections if parent.selection_set else ():
            if node.kind == "field":
                self.selections(node, self._enter(node, place))
            elif node.kind == "inline_fragment":
                self.selections(node, place)
            elif (node.name.value, place) not in self.seen:
                self.seen.add((node.name.value, place))
                for fragment in self.fragments:
                    if fragment.name.value == node.name.value:
                        self.selections(fragment, place)

    def _enter(self, field: Any, place: str) -> str:
        name = field.name.value
        if place == "root":
            if name == "user":
                return "named"
            if name == "repository" and self._repository(field).lower() == self.full_name.lower():
                return "inside"
            raise OutOfScope(f"A query starts at `repository` ({self.full_name} only) or `user`. Search through REST.")
        if place == "named" and name in _NAMES | _CURSORS | _PAGING | {"user"}:
            return place
        if place == "inside" and name in _NAMED:
            return "named"
        if place == "inside" and (name in _INSIDE or not (field.selection_set or name == "tempCloneToken")):
            return place
        raise OutOfScope(f"The field `{name}` could lead outside {self.full_name}. Try the REST API for it.")

    def _repository(self, field: Any) -> str:
        from graphql import value_from_ast_untyped

        given = {node.name.value: value_from_ast_untyped(node.value, self.variables) for node in field.arguments}
        return f"{given.get('owner')}/{given.get('name')}" if len(given) == len(field.arguments) else ""
