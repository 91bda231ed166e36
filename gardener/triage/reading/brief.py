"""The sanitised brief: what a model is shown of a report, in place of the report itself."""

import re

from gardener.triage.reading.hazards import AIMED_AT_BOT
from gardener.triage.reading.pieces import Piece
from gardener.triage.reading.report import Report
from memory.secrets import redact

BODY_LIMIT, COMMENT_LIMIT, BLOCK_LIMIT, MOST_COMMENTS = 5000, 1000, 1800, 4
# Controls, direction marks, tags and selectors. The joiners stay, since several scripts need them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff\U000e0000-\U000e01ef]"
)


def thread_brief(report: Report) -> dict[str, object]:
    """The issue for the coordinator: bounded, with no hidden text, secrets, or lines aimed at a bot."""
    body, *comments = report.messages
    return {
        "title": sanitise(report.title, 300),
        "body": _text(body.pieces, BODY_LIMIT),
        "comments": [
            {"by": "reporter" if comment.by_reporter else "someone else", "text": _text(comment.pieces, COMMENT_LIMIT)}
            for comment in comments[-MOST_COMMENTS:]
        ],
    }


def check_brief(report: Report, summary: str) -> dict[str, str]:
    """The facts for the verifier: the coordinator's summary and the example, and none of the reporter's prose."""
    blocks = "\n\n".join(piece.text for piece in report.pieces if piece.is_code)
    facts = {
        "problem": summary,
        "example": report.example.script if report.example else blocks,
        "error": f"{report.error.name}: {report.error.message}" if report.error else "",
        "actual_output": report.outputs.actual,
        "expected_output": report.outputs.expected,
        "version": report.version,
        "platform": report.platform,
    }
    return {name: sanitise(text, 4000 if name == "example" else 800) for name, text in facts.items() if text}


def sanitise(text: str, limit: int) -> str:
    lines = _INVISIBLE.sub("", text).split("\n")
    kept = "\n".join("[line removed]" if AIMED_AT_BOT.search(line) else line for line in lines)
    return _shorten(redact(kept), limit)


def _text(pieces: list[Piece], limit: int) -> str:
    parts = (
        f"```{piece.language[:20]}\n{sanitise(piece.text, BLOCK_LIMIT)}\n```"
        if piece.is_code
        else re.sub(r"(https?://[^\s)]{60})[^\s)]+", r"\1…", piece.text)
        for piece in pieces
    )
    return sanitise("\n".join(parts), limit)


def _shorten(text: str, limit: int) -> str:
    """Keep both ends: a traceback says most in its last lines."""
    return text if len(text) <= limit else f"{text[: limit * 2 // 3]}\n[…]\n{text[-limit // 3 :]}"
