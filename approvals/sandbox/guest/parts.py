"""The parts of a statement's value that can each settle it alone, as `trace.Statement.parts`.

In `assert lib.f() and 1 == 2` the second part names nothing, so the failure needs nothing from the repository.
"""

from __future__ import annotations

import ast


def statement_parts(node: ast.stmt, plain: set[str]) -> list[list[str]]:
    """`plain` names, such as `len`, bring nothing of their own to a value."""
    value = getattr(node, "value", None)
    if isinstance(node, ast.Assert):
        found = _parts(node.test, plain, tested=True)
    elif isinstance(node, ast.Expr) and (compared := _unittest_compares(node.value)):
        found = _parts(ast.Tuple(compared), plain, tested=len(compared) == 1)
    elif value and (isinstance(node, (ast.Expr, ast.Return)) or assigns_names(node)):
        found = _parts(value, plain, tested=False)
    else:
        found = []
    return [sorted(part) for part in found]


def assigns_names(node: ast.stmt) -> bool:
    if isinstance(node, ast.AnnAssign):
        return isinstance(node.target, ast.Name)
    return isinstance(node, ast.Assign) and all(isinstance(target, ast.Name) for target in node.targets)


def called_name(node: ast.AST) -> str:
    return str(getattr(node.func, "attr", getattr(node.func, "id", ""))) if isinstance(node, ast.Call) else ""


def _unittest_compares(node: ast.expr) -> list[ast.expr]:
    """The arguments of `assertEqual` and its kind, without the message."""
    name = called_name(node)
    if not (isinstance(node, ast.Call) and name.startswith("assert") and name[6:7].isupper()):
        return []
    if name.startswith(("assertRaises", "assertWarns")):
        return []
    return node.args[: 1 if name.endswith(("True", "False", "None")) else 2]


def _parts(node: ast.AST, plain: set[str], tested: bool) -> list[set[str]]:
    if isinstance(node, ast.Name):
        return [{node.id} - plain]
    if alone := _each_alone(node, tested):
        return [part for one in alone for part in _parts(one, plain, tested)]
    tested = tested and isinstance(node, (ast.UnaryOp, ast.Tuple))
    children = [_parts(child, plain, tested) for child in ast.iter_child_nodes(node)]
    named = [parts for parts in children if any(parts)]
    return named[0] if len(named) == 1 else [{name for parts in named for part in parts for name in part}]


def _each_alone(node: ast.AST, tested: bool) -> list[ast.expr]:
    """Where only its truth is `tested`, either side settles an `or`. Elsewhere that gives a default."""
    if isinstance(node, ast.BoolOp) and (tested or isinstance(node.op, ast.And)):
        return node.values
    if isinstance(node, ast.Call) and called_name(node) == "all" and node.args:
        return _items(node.args[0])
    if isinstance(node, ast.Subscript) and not any(isinstance(one, ast.Name) for one in ast.walk(node.slice)):
        return _items(node.value)
    if isinstance(node, ast.IfExp) and ast.dump(node.body) == ast.dump(node.orelse):
        return [node.body]
    if isinstance(node, ast.Compare):
        left, right = node.left, node.comparators
        if len(right) > 1:
            return [ast.Tuple([one, right[at]]) for at, one in enumerate([left, *right[:-1]])]
        # `x == x` is how people look for NaN.
        if isinstance(left, ast.Name) and ast.dump(left) == ast.dump(right[0]) and type(node.ops[0]) is not ast.Eq:
            return [ast.Constant(False)]
    return []


def _items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, (ast.List, ast.Tuple)) else []
