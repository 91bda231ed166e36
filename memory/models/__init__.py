from memory.models.issues import Comment, Contributor, Issue, Label
from memory.models.proofs import Proof, Verdict
from memory.models.repositories import Instance, Member, Repository, Role
from memory.models.rulings import DuplicateEdge, Guideline, Ruling

__all__ = [
    "Comment",
    "Contributor",
    "DuplicateEdge",
    "Guideline",
    "Instance",
    "Issue",
    "Label",
    "Member",
    "Proof",
    "Repository",
    "Role",
    "Ruling",
    "Verdict",
]
