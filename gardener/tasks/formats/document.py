"""YAML that remembers its lines, and problems that say where, why and what to do. Shared by every file format."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

MAX_BYTES = 512 * 1024
MAX_VALUES = 10_000
Where = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)

_TAG = "tag:yaml.org,2002:"
_TYPES = {
    "string_type": "text",
    "int_type": "a whole number",
    "bool_type": "true or false",
    "list_type": "a list",
    "dict_type": "a mapping of keys to values",
    "model_type": "a mapping of keys to values",
}


@dataclass(frozen=True, order=True)
class Problem:
    path: str
    line: int
    cause: str
    fix: str
    severity: str = "error"

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.severity}: {self.cause} Fix: {self.fix}"


class Fault(ValueError):
    """Raised by a validator that knows its own cause and fix."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause)
        self.cause, self.fix = cause, fix


def shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def suggestion(word: object, known: Collection[str], otherwise: str) -> str:
    close = get_close_matches(str(word)[:100], known, n=1, cutoff=0.85)
    return f"Did you mean {close[0]}? {otherwise}" if close else otherwise


class Document:
    """One file being read. It collects problems instead of raising, so that a person sees them all at once."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.data: dict[str, Any] = {}
        self.problems: list[Problem] = []
        self._lines: dict[Where, int] = {}

    @property
    def failed(self) -> bool:
        return any(problem.severity == "error" for problem in self.problems)

    def error(self, where: Where | int, cause: str, fix: str) -> None:
        self.problems.append(Problem(self.path, self.line(where), cause, fix))

    def warn(self, where: Where | int, cause: str, fix: str) -> None:
        self.problems.append(Problem(self.path, self.line(where), cause, fix, "warning"))

    def line(self, where: Where | int) -> int:
        """The line of a value, or of the nearest thing that holds it."""
        if isinstance(where, int):
            return where
        return next((self._lines[where[:end]] for end in range(len(where), 0, -1) if where[:end] in self._lines), 1)

    def get(self, *keys: str) -> Any:
        """A value as it was written, or None. Rules across keys use this, so that one error does not hide another."""
        value: Any = self.data
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def entries(self, key: str) -> Iterator[tuple[Where, Any]]:
        values = self.get(key)
        return (((key, index), value) for index, value in enumerate(values if isinstance(values, list) else []))

    def decode(self, content: bytes) -> str | None:
        if len(content) > MAX_BYTES:
            self.error(1, "The file is larger than 512 KiB.", "Move reference material to files that the task reads.")
            return None
        try:
            return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError as error:
            self.error(content.count(b"\n", 0, error.start) + 1, "The file is not UTF-8 text.", "Save it as UTF-8.")
            return None

    def load(self, text: str) -> bool:
        """Read YAML 1.2 into `data`. False means that nothing more can be said about the file."""
        yaml = YAML(typ="safe", pure=True)
        try:
            root = yaml.compose(text)
            data = self._plain(yaml, root, ()) if root else None
        except YAMLError as error:
            self._syntax_error(error, text)
        except (RecursionError, OverflowError):
            self.error(1, "The YAML is too deep or too large.", "Remove the nesting or aliases that multiply it.")
        else:
            if isinstance(data, dict):
                self.data = data
                return True
            self.error(1, "The YAML holds no keys.", "Write one `key: value` a line, with a space after the colon.")
        return False

    def validate(self, model: type[Model], fixes: Mapping[str, str], **context: object) -> Model | None:
        """Check `data` against a model. `fixes` has advice for every key of the format."""
        try:
            return model.model_validate(self.data, context=context)
        except ValidationError as invalid:
            for error in invalid.errors():
                self.error(error["loc"], *_explained(error, fixes))
            return None

    def _plain(self, yaml: YAML, node: Node, where: Where) -> Any:
        self._lines.setdefault(where, node.start_mark.line + 1)
        if len(self._lines) > MAX_VALUES:
            raise OverflowError
        if isinstance(node, SequenceNode):
            return [self._plain(yaml, item, (*where, index)) for index, item in enumerate(node.value)]
        if isinstance(node, MappingNode):
            return self._mapping(yaml, node, where)
        if str(node.tag).removeprefix(_TAG) in ("int", "float", "bool", "null"):
            try:
                return yaml.constructor.construct_object(node)
            except (ValueError, LookupError):
                pass
        return node.value  # YAML 1.2 has no dates: a name that looks like one is text

    def _mapping(self, yaml: YAML, node: MappingNode, where: Where) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            name, line = key.value if isinstance(key.value, str) else "?", key.start_mark.line + 1
            if name in mapping:
                first = self._lines[(*where, name)]
                self.error(line, f"The key {shown(name)} is already set on line {first}.", "Keep one of the two.")
            else:
                self._lines[(*where, name)] = line
                mapping[name] = self._plain(yaml, value, (*where, name))
        return mapping

    def _syntax_error(self, error: YAMLError, text: str) -> None:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else text.count("\n", 0, getattr(error, "position", 0)) + 1
        cause = getattr(error, "problem", None) or str(error).splitlines()[0]
        fix = "Put quotes round a value that starts with @, * or ! or holds `: ` or [bot], and check the indentation."
        if "'\\t'" in cause:
            fix = "Indent with spaces, not tabs."
        elif text.lstrip().startswith("```"):
            fix = "Remove the ``` lines that were copied with it."
        elif "\xa0" in text:
            fix = "The file holds no-break spaces, as text pasted from a web page does. Replace them with plain spaces."
        self.error(line, f"This is not valid YAML: {cause}.", fix)


def _explained(error: ErrorDetails, fixes: Mapping[str, str]) -> tuple[str, str]:
    keys = [part for part in error["loc"] if isinstance(part, str)]
    key, name, kind = keys[-1] if keys else "", ".".join(keys), error["type"]
    if isinstance(fault := error.get("ctx", {}).get("error"), Fault):
        return fault.cause, fault.fix
    if kind == "extra_forbidden":
        if key in fixes:
            return f"The key {key} does not belong here.", "Check its indentation, or remove it."
        return f"The key {shown(name)} is unknown.", suggestion(key, fixes, "Correct or remove it.")
    if kind == "missing":
        cause = f"{name} is missing."
    elif kind in _TYPES:
        cause = f"{name} must be {_TYPES[kind]}, not {'empty' if error['input'] is None else shown(error['input'])}."
    elif kind == "string_pattern_mismatch":
        cause = f"{name} cannot be {shown(error['input'])}."
    elif kind == "string_too_long":
        cause = f"{name} has {len(error['input']):,} characters, which is too many."
    else:
        rule = error["msg"].partition(" ")[2].replace(" after validation", "")
        cause = f"{name} {rule}." if kind.startswith("too_") else f"{name} {rule}, but is {shown(error['input'])}."
    return cause, fixes.get(key, "Correct the value.")
