"""A Python check's statements, with the names and literals in each, in the shape of `trace.Statement`."""

from __future__ import annotations

import ast
import builtins
from types import CodeType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Calls that hand their arguments on as they are, so that a literal inside is still the script's own words.
TRANSPARENT = {*dir(builtins), "sys", "pprint", "logging", "warnings", "traceback"} - {"open"}
HAS_COLUMNS, MADE_UP_LINES = hasattr(CodeType, "co_positions"), 100_000
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def root(node: ast.AST) -> str | None:
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Call)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


class Outline:
    def __init__(self) -> None:
        self.statements: list[dict[str, Any]] = []
        self.spans: list[tuple[tuple[int, int], tuple[int, int]]] = []
        self.lines: set[int] = set()
        self.last = 0

    def read(self, module: ast.Module) -> ast.Module:
        """Returns the module with its bare expressions made to print, as they would at a prompt."""
        for node in module.body:
            self.last = len(self.statements)
            self.add(node, "", top=True)
        for node in module.body:
            if isinstance(node, ast.Expr) and not isinstance(node.value, ast.Constant):
                node.value = ast.copy_location(ast.Call(ast.Name("__echo__", ast.Load()), [node.value], []), node)
        return ast.fix_missing_locations(module)

    def add(self, node: ast.stmt, function: str, top: bool = False) -> None:
        one: dict[str, Any] = {"names": [], "passed": [], "literals": [], "arguments": [], "binds": [], "top": top}
        asserts = isinstance(node, ast.Assert) or (
            isinstance(node, ast.Expr)
            and isinstance(node.value, ast.Call)
            and getattr(node.value.func, "attr", getattr(node.value.func, "id", "")).startswith("assert")
        )
        one["kind"] = "assert" if asserts else "raise" if isinstance(node, ast.Raise) else "other"
        self.statements.append(one)
        if not HAS_COLUMNS and node.lineno in self.lines:
            # Before Python 3.11 a frame knows only its line, so a statement that shares one gets a made-up line.
            for part in ast.walk(node):
                vars(part).update(dict.fromkeys(("lineno", "end_lineno"), MADE_UP_LINES + len(self.statements)))
        self.lines.update(filter(None, [node.lineno, None if hasattr(node, "body") else node.end_lineno]))
        self.spans.append(((node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)))
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            function = node.name
            one["names"].append(function)
            one["binds"].append(function)
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            one["kind"] = "import"
            one["binds"] += [(alias.asname or alias.name).partition(".")[0] for alias in node.names]
        elif isinstance(node, ast.AugAssign):
            one["names"].append(root(node.target) or "")
        elif isinstance(node, ast.Return) or isinstance(getattr(node, "value", None), (ast.Yield, ast.YieldFrom)):
            one["names"].append(function)
        # An assertion's message is not part of what it tests.
        for child in [node.test] if isinstance(node, ast.Assert) else ast.iter_child_nodes(node):
            self.visit(child, one, function, passed=False)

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
        for index in reversed(range(len(self.spans))):
            start, end = self.spans[index]
            if start[0] <= line <= end[0] if column is None else start <= (line, column) <= end:
                return index
        return 0
