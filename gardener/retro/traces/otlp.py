"""Trace files: OTLP JSON, whole or one export a line, and what the SDK's console exporter prints."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic.alias_generators import to_snake

from gardener.retro.traces.spans import MOST_BYTES, Sample, Span, Unreadable, identifier, is_read, nanoseconds
from memory.db import storable

MOST_FILES = 100
SPACE = re.compile(r"[\s\ufeff]*")  # Files that were joined with `cat` keep their byte order marks.
SNAKE = {
    name: to_snake(name)
    for name in "resourceSpans scopeSpans instrumentationLibrarySpans traceId spanId parentSpanId "  # noqa: SIM905
    "startTimeUnixNano endTimeUnixNano".split()
}


def files_read(sample: Sample, names: Sequence[str]) -> None:
    """A folder stands for the .json, .jsonl and .ndjson files in it."""
    paths: list[Path] = []
    for path in map(Path, names):
        try:
            inside = sorted(each for each in path.iterdir() if each.suffix.lower() in (".json", ".jsonl", ".ndjson"))
        except (OSError, ValueError):
            inside = []
        paths += inside or [path]
    if len(paths) > MOST_FILES:
        sample.gaps.append(f"Only the first {MOST_FILES} of {len(paths):,} trace files were read.")
    for path in paths[:MOST_FILES]:
        sample.read(f"The trace file {storable(str(path))}", _file_spans(path))


def _file_spans(path: Path) -> Iterator[Span]:
    """All or nothing, since half of a run's spans would give wrong figures."""
    text, exports = _text(path), 0
    spans: list[Span] = []
    position, decoder = SPACE.match(text).end(), json.JSONDecoder()  # type: ignore[union-attr]
    while position < len(text):
        try:
            document, end = decoder.raw_decode(text, position)
            for each in document if isinstance(document, list) else [document]:
                exports += any(
                    key in each for key in ("resourceSpans", "resource_spans", "batches", "trace", "context")
                )
                spans += document_spans(each)
        except json.JSONDecodeError as error:
            raise Unreadable(f"is not JSON at line {error.lineno}, column {error.colno}: {_fault(error)}.") from None
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            why = f"a span has no {error}" if isinstance(error, KeyError) else "an id, time or list has the wrong form"
            raise Unreadable(f"is not OTLP at line {text.count(chr(10), 0, position) + 1}: {why}.") from None
        position = SPACE.match(text, end).end()  # type: ignore[union-attr]
    if not exports:
        raise Unreadable("holds no OTLP traces: it has no resourceSpans." if text.strip() else "is empty.")
    if not spans:
        raise Unreadable("holds no span of Shepherd's or Stamp's.")
    yield from spans


def _fault(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].lstrip()
    if not rest or error.msg.startswith("Unterminated"):
        return "it breaks off there, perhaps because it is still being written"
    if before.endswith(",") and rest[0] in "]}":
        return "a comma comes before the closing bracket"
    return "remove the comment or code fence there" if rest.startswith(("//", "/*", "#", "```")) else error.msg


def _text(path: Path) -> str:
    try:
        if not path.is_file():
            raise Unreadable("is not a file, or a folder with JSON files." if path.exists() else "does not exist.")
        if (size := path.stat().st_size) > MOST_BYTES:
            raise Unreadable(f"has {size / 2**20:,.1f} MiB, over the limit of {MOST_BYTES >> 20} MiB. Split it.")
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Unreadable("is not UTF-8 text. Unpack it if it is compressed; export JSON if it is protobuf.") from None


def document_spans(document: dict[str, Any]) -> Iterator[Span]:
    if "context" in document and is_read(document.get("name", "")):
        yield _console_span(document)
    document = document.get("trace", document)  # Tempo's second API wraps it.
    for batch in _get(document, "resourceSpans") or document.get("batches") or []:
        resource = _attributes(batch.get("resource") or {})
        for scope in _get(batch, "scopeSpans") or _get(batch, "instrumentationLibrarySpans") or []:
            yield from (_span(span, resource) for span in scope.get("spans") or [] if is_read(span.get("name", "")))


def _get(item: dict[str, Any], name: str) -> Any:
    return item.get(name) or item.get(SNAKE[name])


def _need(item: dict[str, Any], name: str) -> Any:
    if not (value := _get(item, name)):
        raise KeyError(name)
    return value


def _attributes(item: dict[str, Any]) -> dict[str, Any]:
    pairs = item.get("attributes") or []
    return {pair["key"]: value for pair in pairs for value in (pair.get("value") or {}).values()}


def _span(span: dict[str, Any], resource: dict[str, Any]) -> Span:
    return Span.of(
        resource | _attributes(span),
        trace=identifier(_need(span, "traceId"), 32),
        id=identifier(_need(span, "spanId"), 16),
        parent=identifier(_get(span, "parentSpanId"), 16),
        name=span["name"],
        start=int(_need(span, "startTimeUnixNano")),
        end=int(_need(span, "endTimeUnixNano")),
        error=(span.get("status") or {}).get("code") in (2, "2", "STATUS_CODE_ERROR"),
    )


def _console_span(span: dict[str, Any]) -> Span:
    return Span.of(
        span.get("resource", {}).get("attributes", {}) | (span.get("attributes") or {}),
        trace=identifier(span["context"]["trace_id"], 32),
        id=identifier(span["context"]["span_id"], 16),
        parent=identifier(span.get("parent_id"), 16),
        name=span["name"],
        start=nanoseconds(span["start_time"]),
        end=nanoseconds(span["end_time"]),
        error=span["status"]["status_code"] == "ERROR",
    )
