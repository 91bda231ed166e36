"""Make a pasted Python example whole, without running any of it."""

import ast
import builtins
import difflib
import re
import sys
import warnings
from collections.abc import Sequence

from gardener.triage.reading.project import Project

warnings.filterwarnings("ignore", module="<report>")  # Strangers' typos do not belong in our log.

_STRAIGHT = str.maketrans("“”‘’", "\"\"''")
_GIVEN = {*dir(builtins), "__file__", "_"}
# Names that people use at a prompt long after they imported them.
_USUAL = {
    "StringIO": "from io import StringIO",
    "BytesIO": "from io import BytesIO",
    "Decimal": "from decimal import Decimal",
    "Fraction": "from fractions import Fraction",
    "OrderedDict": "from collections import OrderedDict",
    "Path": "from pathlib import Path",
    "timedelta": "from datetime import timedelta",
    "date": "from datetime import date",
    "dt": "import datetime as dt",
    "np": "import numpy as np",
    "pd": "import pandas as pd",
}


def python_parse(code: str) -> ast.Module | None:
    try:
        return ast.parse(code, "<report>")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def quotes_straighten(code: str) -> str:
    """Undo an editor's curly quotes, unless the code is valid with them: then they may be the very point."""
    return code if python_parse(code) else code.translate(_STRAIGHT)


def python_complete(code: str, earlier: Sequence[str], project: Project) -> tuple[str, list[str]] | None:
    """The script with the set-up and imports that it leaves out, and the names still undefined.

    None if it is not an example of this project.
    """
    code = _imports_respelt(code, project)
    tree = python_parse(code)
    if tree is None:
        # The repository's Python may be newer than ours, so whether this is valid is for the check to find out.
        imported = re.findall(r"(?m)(?:^|; ?)(?:import|from) (\w+)", code)
        return (code, []) if project.modules.intersection(imported) else None
    free = _free_names(tree)
    for block in reversed(earlier):
        mentioned = not free.isdisjoint(re.findall(r"\w+", block))
        if mentioned and (before := python_parse(block)) and (wanted := _statements_defining(before, free)):
            code = "\n".join([*_source(wanted, block), code])
            free = _free_names(tree := python_parse(code) or tree)
    imports = {name: _import_for(name, code, project) for name in sorted(free)}
    script = "\n".join([*filter(None, imports.values()), code, *_test_calls(tree)])
    if not project.modules & _imported(python_parse(script) or tree) or not _does_something(tree):
        return None
    starred = re.search(r"import \*", code)
    return script, [] if starred else [name for name, line in imports.items() if not line]


def _imports_respelt(code: str, project: Project) -> str:
    """A slip in the project's own name would otherwise offer to install a stranger's package of that name."""

    def respelt(match: re.Match[str]) -> str:
        close = difflib.get_close_matches(match[2], project.modules, 1, 0.85)
        # It is a slip if the code goes on to use the right name and never this one.
        slip = close and code.count(match[2]) == 1 and f"{close[0]}." in code
        return match[1] + close[0] if slip and match[2] not in sys.stdlib_module_names else match[0]

    return re.sub(r"(?m)^(import )(\w{1,60})$", respelt, code, count=20)


def _does_something(tree: ast.Module) -> bool:
    """A bare definition is an excerpt of source, not an example."""
    return bool(_test_calls(tree)) or any(not isinstance(node, ast.FunctionDef | ast.Return) for node in tree.body)


def _test_calls(tree: ast.Module) -> list[str]:
    """Calls to the test functions that the example defines and leaves to a test runner."""
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    calls = [f"{name}()" for name in _tests(tree.body, arguments=0) if name not in used]
    runs_them = "main" in used | {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and node.name not in used and not runs_them:
            calls += [f"{node.name}().{name}()" for name in _tests(node.body, arguments=1)]
    return calls


def _tests(body: Sequence[ast.stmt], *, arguments: int) -> list[str]:
    functions = (node for node in body if isinstance(node, ast.FunctionDef))
    return [one.name for one in functions if one.name.startswith("test") and len(one.args.args) == arguments]


def _statements_defining(tree: ast.Module, names: set[str]) -> list[ast.stmt]:
    """The statements of an earlier block that set `names` up, with all that those need in turn."""
    wanted, needed, variables = [], set(names), _assigned(tree)
    for node in reversed(tree.body):
        call = node.value.func if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) else None
        changed = getattr(call.value, "id", "") if isinstance(call, ast.Attribute) else ""
        if (changed in needed and changed in variables) or needed & _bound_names(node):
            wanted.append(node)
            needed |= _free_names(node)
    return wanted[::-1]


def _source(statements: Sequence[ast.stmt], block: str) -> list[str]:
    try:
        return [ast.unparse(statement) for statement in statements]
    except (RecursionError, ValueError):
        return [block]


def _assigned(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def _bound_names(tree: ast.AST) -> set[str]:
    names = _assigned(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(name := getattr(node, "arg" if isinstance(node, ast.arg) else "name", None), str):
            names.add(name)
    return names


def _free_names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - _bound_names(tree) - _GIVEN


def _imported(tree: ast.AST) -> set[str]:
    plain = (alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names)
    partial = (node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    return {name.partition(".")[0] for name in (*plain, *partial)}


def _import_for(name: str, code: str, project: Project) -> str:
    if name in project.modules or name in sys.stdlib_module_names:
        called = re.search(rf"(?<![\w.]){name}\(", code)
        return f"from {project.home_of(name) or name} import {name}" if called else f"import {name}"
    if home := project.home_of(name):
        return f"from {home} import {name}"
    initials = {"".join(word[:1] for word in module.split("_")): module for module in project.modules if "_" in module}
    return f"import {initials[name]} as {name}" if name in initials else _USUAL.get(name, "")
