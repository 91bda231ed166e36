from flask import Blueprint, request

from gardener.demo.standin import shapes
from gardener.demo.standin.rest import REPO, repo
from gardener.demo.standin.state import now

routes = Blueprint("activity", __name__)


@routes.get(f"{REPO}/activity")
def activity_list():
    """Only the latest push to a ref, taken to be by its last commit's author."""
    ref = request.args["ref"]
    after, author, parents = repo().git.text("log", "-1", "--format=%H|%an|%P", ref).split("|")
    push = {"id": 1, "node_id": "A_1", "before": parents[:40] or "0" * 40, "after": after, "ref": ref}
    return [push | {"timestamp": shapes.stamp(now()), "activity_type": "push", "actor": shapes.user(author)}]
