from flask import Blueprint, g, request

from gardener.demo.standin import shapes
from gardener.demo.standin.api import ISSUE
from gardener.demo.standin.rest import fail, issue, repo

routes = Blueprint("people", __name__)


@routes.get("/user/<int:account_id>")
def user_by_id(account_id):
    known = set(g.standin.hub.tokens.values())
    for repository in g.standin.hub.repositories.values():
        known |= {*repository.roles, *(item.author for item in repository.issues.values() if item.author)}
    return shapes.profile(next((login for login in known if shapes.user_id(login) == account_id), None) or fail(404))


@routes.get("/users/<login>")
def user_by_login(login):
    return shapes.profile(login)


@routes.route(f"{ISSUE}/assignees", methods=["POST", "DELETE"])
def assignees(number):
    item, sent = issue(number), request.json["assignees"]
    if request.method == "DELETE":
        repo("triage").edit(number, assignees=[login for login in item.assignees if login not in sent])
        return shapes.issue(repo(), item)
    # GitHub ignores, without an error, anyone who cannot be assigned.
    allowed = [login for login in sent if login in repo().roles or login == item.author]
    repo("triage").edit(number, assignees=list(dict.fromkeys(item.assignees + allowed)))
    return shapes.issue(repo(), item), 201
