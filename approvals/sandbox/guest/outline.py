"""A Python check's statements, with the names and literals in each, in the shape of `trace.Statement`."""

from __future__ import annotations

import ast
import builtins
import sys
from bisect import bisect
from types import CodeType

from parts import assigns_names, called_name, statement_parts  # type: ignore[import-not-found]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Calls that hand their arguments on as they are, so that a literal inside is still the script's own words.
TRANSPARENT = {*dir(builtins), "sys", "pprint", "logging", "warnings", "traceback"} - {"open"}
# These can reach what the script does not name.
REACHING = {"open", "eval", "exec", "__import__", "globals", "locals", "vars", "_"}
HAS_COLUMNS, MADE_UP_LINES = hasattr(CodeType, "co_positions"), 100_000
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def root(node: ast.AST) -> str | None:
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Call)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


def kind(node: ast.stmt) -> str:
    if isinstance(node, ast.Assert) or (isinstance(node, ast.Expr) and called_name(node.value).startswith("assert")):
        return "assert"
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return "import"
    value = getattr(node, "value", None)
    is_scalar = isinstance(value, ast.Constant) and not isinstance(value.value, (str, bytes))
    return "scalar" if is_scalar and assigns_names(node) else "other"


class Outline:
    def __init__(self) -> None:
        self.statements: list[dict[str, Any]] = []
        self.nodes: list[ast.stmt] = []
        self.starts: list[tuple[tuple[int, int], int]] = []
        self.spans: list[tuple[tuple[int, int], tuple[int, int]]] = []
        self.lines: set[int] = set()
        self.last = 0

    def read(self, module: ast.Module) -> ast.Module:
        """Returns the module with its bare expressions made to print, as they would at a prompt."""
        for node in module.body:
            self.last = len(self.statements)
            self.add(node, "", top=True)
        self.starts = sorted((start, index) for index, (start, _) in enumerate(self.spans))
        bound = {name for one in self.statements for name in one["binds"]}
        plain = {"print"} if "*" in bound else set(dir(builtins)) - REACHING - bound
        for index, node in enumerate(self.nodes):
            self.statements[index]["parts"] = statement_parts(node, plain)
        for node in module.body:
            if isinstance(node, ast.Expr) and not isinstance(node.value, ast.Constant):
                node.value = ast.copy_location(ast.Call(ast.Name("__echo__", ast.Load()), [node.value], []), node)
        return ast.fix_missing_locations(module)

    def add(self, node: ast.stmt, function: str, top: bool = False) -> None:
        one: dict[str, Any] = {"names": [], "passed": [], "literals": [], "arguments": [], "binds": []}
        one.update(kind=kind(node), top=top)
        self.statements.append(one)
        self.nodes.append(node)
        self.spans.append(self.span(node))
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            function = node.name
            one["names"].append(function)
            one["binds"].append(function)
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            one["binds"] += [(alias.asname or alias.name).partition(".")[0] for alias in node.names]
        elif isinstance(node, ast.AugAssign):
            one["names"].append(root(node.target) or "")
        elif isinstance(node, ast.Return) or isinstance(getattr(node, "value", None), (ast.Yield, ast.YieldFrom)):
            one["names"].append(function)
        # An assertion's message is not part of what it tests.
        for child in [node.test] if isinstance(node, ast.Assert) else ast.iter_child_nodes(node):
            self.visit(child, one, function, passed=False)

    def span(self, node: ast.stmt) -> tuple[tuple[int, int], tuple[int, int]]:
        if not HAS_COLUMNS and node.lineno in self.lines:
            # Before Python 3.11 a frame knows only its line, so a statement that shares one gets a made-up line.
            for part in ast.walk(node):
                vars(part).update(dict.fromkeys(("lineno", "end_lineno"), MADE_UP_LINES + len(self.statements)))
        self.lines.update(filter(None, [node.lineno, None if hasattr(node, "body") else node.end_lineno]))
        first = [*getattr(node, "decorator_list", []), node][0]
        return (first.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)

    def visit(self, node: ast.AST, one: dict[str, Any], function: str, passed: bool) -> None:
        if isinstance(node, ast.stmt):
            self.add(node, function)
            return
        if isinstance(node, (ast.Name, ast.arg)):
            name = node.id if isinstance(node, ast.Name) else node.arg
            one["passed" if passed else "names"].append(name)
            if isinstance(node, ast.arg) or isinstance(node.ctx, ast.Store):
                one["binds"].append(name)
                # What a plain assignment replaces has no part in its value.
                if isinstance(node, ast.Name) and not passed:
                    one["names"].pop()
        elif isinstance(node, ast.Constant):
            one["arguments" if passed else "literals"].append(str(node.value))
        opaque = isinstance(node, ast.Call) and root(node) not in (*TRANSPARENT, None)
        for child in ast.iter_child_nodes(node):
            self.visit(child, one, function, passed or (opaque and child is not getattr(node, "func", None)))

    def with_rest_of_line(self, started: set[int]) -> list[int]:
        """Python announces a line once, however many statements follow its semicolons."""
        ran = set(started)
        for index in range(1, len(self.spans)):
            (_, end), (start, _) = self.spans[index - 1 : index + 1]
            if index - 1 in ran and end[0] == start[0] and end <= start:
                ran.add(index)
        return sorted(ran)

    def statement_at(self, line: int, column: int | None) -> int:
        """The innermost statement at a position."""
        started = bisect(self.starts, ((line, sys.maxsize if column is None else column), sys.maxsize))
        for at in reversed(range(started)):
            _, index = self.starts[at]
            if (line, column or 0) <= self.spans[index][1]:
                return index
        return 0
