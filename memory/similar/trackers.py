"""Tracker files: one issue a line as JSON, plain or gzipped."""

import gzip
import json
import zlib
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from memory.errors import GardenerError
from memory.similar.documents import Report


def _name(value: Any) -> Any:
    """GitHub's own exports give a label or an author as an object."""
    return (value.get("name") if "login" not in value else value["login"]) if isinstance(value, dict) else value


Number = Annotated[int, Field(ge=0, lt=2**63)]
Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else _name(value))]
Time = Annotated[datetime, AfterValidator(lambda time: time if time.tzinfo else time.replace(tzinfo=UTC))]


class Record(BaseModel):
    """An issue with its answer: the labels and the original that maintainers gave it."""

    number: Number
    title: Text
    body: Text = ""
    author: Text = ""
    created_at: Time
    labels: Annotated[list[Text], BeforeValidator(lambda value: value or [])] = []
    duplicate_of: Number | None = None
    closed_at: Time | None = None
    state_reason: Text = ""

    @property
    def report(self) -> Report:
        return Report(self.number, self.title, self.body, self.author, self.created_at)


def tracker_read(path: Path) -> list[Record]:
    """A file's issues, oldest first."""
    records: dict[int, Record] = {}
    for position, line in enumerate(_text(path).split("\n"), 1):
        if line.strip():
            record = _record(line, f"{path}, line {position}")
            if records.setdefault(record.number, record) is not record:
                raise GardenerError(f"{path}, line {position}: issue {record.number} is in the file twice.")
    return sorted(records.values(), key=lambda record: (record.created_at, record.number))


def _text(path: Path) -> str:
    try:
        data = path.read_bytes()
        return (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode("utf-8-sig")
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise GardenerError(f"{path} is a damaged or incomplete gzip file.") from None
    except OSError as error:
        raise GardenerError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise GardenerError(f"{path} is not UTF-8 text. Save it as UTF-8, plain or gzipped.") from None


def _record(line: str, where: str) -> Record:
    try:
        # Python's parser, because pydantic's refuses the half emoji that a truncated body may end in.
        return Record.model_validate(json.loads(line))
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["loc"]:
            raise GardenerError(f"{where}: {problem['loc'][0]}: {problem['msg']}.") from None
    except (ValueError, RecursionError):
        pass
    raise GardenerError(f"{where}: expected one JSON object on each line, with number, title and created_at.")
