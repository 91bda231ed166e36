"""What a check is made of: its script, and how to tell the bug from correct behaviour."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

SCRIPT_LIMIT = 65_536

Language = Literal["python", "node", "shell"]
Author = Literal["reporter", "claude", "maintainer", "gardener"]
Verdict = Literal["reproduced", "not_reproduced", "inconclusive"]


class Symptom(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Literal["exception", "output", "assertion"] = Field(
        description="exception: the code raises. output: it prints or returns something wrong. "
        "assertion: an assert in the script, which states the right behaviour, fails."
    )
    exception: str = Field("", max_length=200, description="The exception's type, such as IndexError.")
    text: str = Field("", max_length=4000, description="The exception's message, or the wrong output, as reported.")

    @model_validator(mode="after")
    def _names_the_exception(self) -> Self:
        if self.kind == "exception" and not (self.exception or self.text.strip()):
            raise ValueError("an exception symptom needs the exception's type or its message")
        return self

    def __str__(self) -> str:
        if self.kind == "exception":
            return ": ".join(filter(None, [self.exception, self.text]))
        return "a failed assertion" if self.kind == "assertion" else self.text


# For a report that says "it crashes" and names no error.
ANY_ERROR = Symptom(kind="exception", exception="Exception")


class Expectation(BaseModel):
    """Everything about a check but its script."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    language: Language
    symptom: Symptom
    expected: str = Field("", max_length=1000, description="The behaviour without the bug, in a sentence.")
    expected_output: str = Field("", max_length=4000, description="What the script prints without the bug, if known.")
    last_only: bool = Field(False, description="Only the output of the script's last statement is compared.")
    version: str = Field("", max_length=100, description="The version of this project that the report names.")
    platform: str = Field("", max_length=100, description="The operating system that the report names.")

    @model_validator(mode="after")
    def _tells_wrong_from_right(self) -> Self:
        if self.symptom.kind == "output" and self.symptom.text.strip() == self.expected_output.strip():
            raise ValueError("an output symptom needs the wrong output, or an expected output that differs from it")
        return self

    @property
    def expectation(self) -> str:
        fallback = {"assertion": "Its assertions hold.", "exception": "It runs to its end without that error."}
        return self.expected_output or self.expected or fallback.get(self.symptom.kind, "Some other output.")


class Check(Expectation):
    """Python and Node scripts run as at a prompt: a bare top-level expression prints its value."""

    script: str = Field(min_length=1, max_length=SCRIPT_LIMIT, description="Runs in the root of the checkout.")
    author: Author = "reporter"
