"""An analyst's idea, and the draft that host code makes of it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from gardener.retro.evidence.likeness import Mark

Line = Annotated[str, Field(min_length=3, max_length=400, pattern=r"^[^\r\n]*$")]


class Idea(BaseModel):
    kind: Literal["rule", "instruction", "guideline"]
    evidence: list[str] = Field(min_length=1, max_length=100, description="Ids of the findings that it rests on.")
    sentence: Line = Field(description="The instruction, the guideline, or the rule's message to an author.")
    decline: Line = Field(description="The reading under which a maintainer might say no.")
    file: str = Field("", description="For an instruction: one of the report's instruction files.")
    rule: dict[str, Any] = Field({}, description='For a rule: an ast-grep rule object, such as {"pattern": "f($A)"}.')
    cases: list[str] = Field([], description="For a rule: ids of the changes whose old code it must flag.")


class Link(BaseModel):
    label: str
    url: str


class Case(BaseModel):
    """Code as it was, or is, in the repository."""

    path: str
    code: str
    fixed: str = ""


class Draft(BaseModel):
    kind: str
    title: str
    sentence: str
    why: str
    decline: str = ""
    evidence: list[Link]
    marks: list[Mark]
    author: str = "rules"
    file: str = ""
    name: str = ""
    language: str = ""
    rule: dict[str, Any] = {}
    cases: list[Case] = []
    counterexample: Case | None = None

    def about(self, mark: Mark) -> bool:
        return any(own.like(mark) for own in self.marks)
