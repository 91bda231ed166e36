"""Find the example that a message is about, among its blocks of code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gardener.triage.reading.blocks import NOT_CODE, Example, example_of
from gardener.triage.reading.errors import error_in_output, error_reported
from gardener.triage.reading.outputs import Outputs, outputs_in_prose, same_output
from gardener.triage.reading.pieces import GOES_WRONG, WORKS, Piece, Role
from gardener.triage.reading.project import Project
from gardener.triage.reading.remarks import last_statement, up_to_the_complaint
from gardener.triage.reading.transcripts import PYTHON_PROMPT, SHELL_PROMPT, transcript_read

LONGEST_EXAMPLE = 12_000
_MOST_BLOCKS = 12
_IN_A_SENTENCE = re.compile(
    r"""`([^`]{4,500})`
    | \b(python[\d.]*\ -c\ (?:"[^"]{1,500}"|'[^']{1,500}'))
    | (?<![\w.])([\w.]{1,60}\((?:[^()`]|\([^()]{0,80}\)){1,200}\))(?=\ (?:returns|gives|prints|raises|throws))""",
    re.VERBOSE,
)

Found = Sequence[tuple[Piece, Example | None]]


def example_find(pieces: Sequence[Piece], project: Project) -> Example | None:
    """The example that the message is about, with the outputs that stand in or beside it."""
    blocks = [piece for piece in pieces if piece.is_code and len(piece.text) <= LONGEST_EXAMPLE][:_MOST_BLOCKS]
    stated = outputs_in_prose(pieces, "\n".join(block.text for block in blocks))
    if not error_reported(pieces):  # or a later line may be the one that raises
        blocks = [replace(block, text=up_to_the_complaint(block.text, stated)) for block in blocks]
    found = [(block, example_of(block, blocks[:index], stated, project)) for index, block in enumerate(blocks)]
    if not any(example and block.role is not Role.ASIDE for block, example in found):
        found = [(span, example_of(span, blocks, stated, project)) for span in _spans(pieces)] + found
    tracebacks = "\n".join(block.text for block, example in found if not example and error_in_output(block.text))
    ranked = []
    for index, (block, bare) in enumerate(found):
        if bare and block.role is not Role.ASIDE:
            example = _with_notes(_with_outputs(bare, block, found[index + 1 :], found), stated)
            if _wish_unsure(block, example, stated):
                example = replace(example, outputs=Outputs())
            ranked.append((_likelihood(block, example, tracebacks), example))
    if not ranked:
        return None
    score, best = max(ranked, key=lambda candidate: candidate[0])
    rivals = {example.script for other, example in ranked if other == score}
    tied = len(rivals) > 1 and not (best.error or best.asserts or best.outputs.expected)
    return replace(best, ambiguous=best.ambiguous or tied or _asserts_the_fault(best, stated))


def _wish_unsure(block: Piece, example: Example, stated: Outputs) -> bool:
    """After "I expected this to round down:", a transcript may as well show what went wrong."""
    in_a_sentence = block.role is Role.EXPECTED and len(block.lead.split()) > 3
    return in_a_sentence and not (example.outputs.actual or stated.actual or example.noted.expected)


def _asserts_the_fault(example: Example, stated: Outputs) -> bool:
    """An assertion that states the wrong result passes with the bug, and would turn the verdict round."""
    compared = re.findall(r"(?m)\bassert\b.{0,500}== ?([^#\n]+)", example.script) if not example.error else []
    return any(same_output(value, example.outputs.actual or stated.actual) for value in compared)


def _with_notes(example: Example, stated: Outputs) -> Example:
    """In `f(1)  # 2`, the 2 is whichever of the two outputs the rest of the report leaves open."""
    noted, known = example.noted, example.outputs | stated
    if noted.expected or not noted.actual:
        return replace(example, outputs=noted | example.outputs)
    if same_output(noted.actual, known.expected) or same_output(noted.actual, known.actual):
        return example
    if known.actual:
        return replace(example, outputs=example.outputs | stated | Outputs(expected=noted.actual))
    said = re.search(r"(?i)(?:#|//).{0,100}\b(?:wrong|got|actual|prints|returns|gives|output)", example.script[-400:])
    return replace(example, outputs=noted | example.outputs, ambiguous=not (known.expected or said or example.asserts))


def _likelihood(block: Piece, example: Example, tracebacks: str) -> int:
    return (
        4 * bool(example.error)
        + 6 * (last_statement(example.script) in tracebacks)
        + 2 * bool(GOES_WRONG.search(block.lead))
        + 2 * example.asserts
        + bool(example.outputs.actual)
        + bool(example.outputs.expected)
        + (block.role in (Role.STEPS, Role.ACTUAL))
        - 5 * (block.role is Role.EXPECTED)
        - 8 * bool(example.undefined)
    )


def _with_outputs(example: Example, block: Piece, later: Found, everything: Found) -> Example:
    """Add the blocks of output that follow the example, and any block that shows what was expected of it."""
    outputs, error = example.outputs, example.error
    if block.role is Role.EXPECTED:
        outputs = Outputs(expected=outputs.expected or outputs.actual)
    for following, rival in later:
        if rival and rival.script != example.script:
            break
        if not rival and following.role in (Role.ACTUAL, Role.NONE, Role.STEPS):
            error = error or error_in_output(following.text)
            if following.role is Role.ACTUAL or not (following.lead or following.language in NOT_CODE):
                outputs |= Outputs(actual=_shown(following))
    for other, rival in everything:
        if other is not block and not rival and other.role is Role.ACTUAL and len(everything) <= 3:
            outputs |= Outputs(actual=_shown(other))
        elif other is not block and other.role is Role.EXPECTED:
            if not rival:
                outputs |= Outputs(expected=_shown(other))
            elif last_statement(rival.script) == last_statement(example.script):  # and not another call
                outputs |= Outputs(expected=rival.outputs.actual or rival.outputs.expected or rival.noted.actual)
    return replace(example, outputs=outputs, error=error)


def _shown(block: Piece) -> str:
    entries = transcript_read(block.text, PYTHON_PROMPT) or transcript_read(block.text, SHELL_PROMPT)
    return entries[-1].shown if entries else block.text


def _spans(pieces: Sequence[Piece]) -> Iterator[Piece]:
    """Calls and commands written inside sentences, for a report with no block of code."""
    seen: set[str] = set()
    for above, piece in zip([Piece(""), *pieces], pieces, strict=False):
        for match in _IN_A_SENTENCE.finditer(piece.text) if not piece.is_code and piece.role is not Role.ASIDE else ():
            code, after = match[1] or match[2] or match[3], piece.text[match.end() : match.end() + 40]
            if re.search(r"\([^)]|\S \S", code) and "..." not in code and code not in seen and len(seen) < _MOST_BLOCKS:
                seen.add(code)
                before = piece.text[: match.start()] or (above.text if above.text.endswith(":") else "")
                before = re.split(r"[.;`] ", before[-200:])[-1]
                role = Role.ASIDE if re.match(r" (?:works|is fine)", after) or WORKS.match(before) else Role.NONE
                language = "sh" if match[2] or "(" not in code else ""
                yield Piece(code, role, is_code=True, language=language, lead=f"{before} {after}")
