"""Claude as verifier: it sees only the brief and the checkout, and designs the check."""

import json
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string
from pydantic import BaseModel, Field

from approvals.sandbox.check import SCRIPT_LIMIT, Check, Expectation
from gardener.runs.agent import Agent, Tool
from gardener.runs.context import Context
from gardener.runs.tools import checkout_tools, files_list
from gardener.triage.reading.brief import sanitise
from gardener.triage.reproduce.checks import Reproduction
from memory.errors import GardenerError
from memory.models import Instance, Verdict

MOST_ATTEMPTS = 3


class Design(Expectation):
    script: str = Field(min_length=1, max_length=SCRIPT_LIMIT)


class GivingUp(BaseModel):
    why: str


def instructions(role: str) -> str:
    """The workspace context is the same for every issue, so it belongs in the part that is cached."""
    prompt, context = render_to_string(f"triage/prompts/{role}.md"), Instance.get().workspace_context.strip()
    return f"{prompt}\n## What the maintainers want you to know\n\n{context}\n" if context else prompt


def check_design(
    ctx: Context, brief: dict[str, str], reproduce: Callable[[Check, str], Reproduction]
) -> Reproduction | None:
    """The last attempt's result; None if the verifier saw no way to check."""
    revision = ctx.once("verifier revision", ctx.checkout.head)

    def attempts() -> dict[str, Any]:
        return dict(ctx.run.memo.get("attempts", []))

    def attempt(call_id: str) -> Reproduction:
        return reproduce(Check.model_validate(attempts()[call_id]), f"check {call_id}")

    def run_check(design: Design, call_id: str) -> str:
        if len(attempts().keys() - {call_id}) >= MOST_ATTEMPTS:
            return "There are no attempts left."
        # The version and platform are the report's to state: a pass on another platform proves nothing.
        stated = {name: brief[name] for name in ("version", "platform") if name in brief}
        check = design.model_dump() | stated | {"author": "claude"}
        ctx.remember("attempts", list((attempts() | {call_id: check}).items()))
        result, left = attempt(call_id), MOST_ATTEMPTS - len(attempts())
        if result.verdict == Verdict.INCONCLUSIVE and result.proof and not result.denied and left:
            output = sanitise(result.output, 1500)
            raise GardenerError(f"Inconclusive. {result.reason} Attempts left: {left}. Output (untrusted):\n{output}")
        return f"{result.verdict}: {result.reason}"

    tools = [
        *checkout_tools(ctx.checkout, revision),
        Tool("run_check", "Ask a maintainer to run this check in the sandbox.", Design, run_check, final=True),
        Tool("give_up", "End without a check, or without another.", GivingUp, final=True),
    ]
    files = sanitise(files_list(ctx.checkout, revision, ""), 1500)
    prompt = json.dumps({"repository": str(ctx.repository), "files": files, "brief": brief})
    Agent(ctx, "verifier", settings.MODELS["verifier"], instructions("verifier"), tools).ask(prompt)
    return attempt(list(attempts())[-1]) if attempts() else None
