"""Loads a script as a plug-in, without the runs that the script itself makes.

Everything before the script's first run is kept. From there on, only what its components need is.
"""

import ast
import symtable
from collections.abc import Iterator
from dataclasses import dataclass

from engine.stages.roles import WRITABLE_ROLES

_STARTS_WORK = {
    *("load", "run", "Setup", "Simulation", "load_study", "run_study"),
    *("minimize", "maximize", "Search", "show"),
}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
# These two stand for MuGA's functions among the names that a statement reads.
_WORK, _DECORATOR = "<work>", "<decorator>"


@dataclass(eq=False)
class _Statement:
    node: ast.stmt
    reads: set[str]
    """The global names that the statement reads, itself or through the functions that it uses."""
    changes: set[str]


def without_own_work(tree: ast.Module) -> ast.Module:
    statements = _statements(tree)
    work = _work(statements)
    if not work:
        return tree
    first = statements.index(work[0])
    kept = [each for each in statements if _declares(each)]
    while True:
        needed = {name for each in kept for name in each.reads}
        more = [
            each for each in statements if each not in kept and _serves(each, needed, each in work)
        ]
        if not more:
            break
        kept += more
    later = [each for each in statements[first:] if each in kept]
    return ast.Module([each.node for each in (*statements[:first], *later)], [])


def _work(statements: list[_Statement]) -> list[_Statement]:
    """Returns the statements that start a run, or use what such a statement has made."""
    results, found = {_WORK}, []
    for each in statements:
        if not isinstance(each.node, _DEFINITIONS + _IMPORTS) and each.reads & results:
            results |= each.changes
            found.append(each)
    return found


def _declares(statement: _Statement) -> bool:
    node = statement.node
    is_plain_function = isinstance(node, ast.FunctionDef) and not node.decorator_list
    return _DECORATOR in statement.reads and not is_plain_function


def _serves(statement: _Statement, needed: set[str], is_work: bool) -> bool:
    """Whether a statement may set up one of the needed names, as `fill(TABLE)` does."""
    node = statement.node
    if statement.changes & needed or (isinstance(node, ast.ImportFrom) and not statement.changes):
        return True
    only_binds = isinstance(node, (ast.Assign, ast.AnnAssign, *_DEFINITIONS))
    return not is_work and not only_binds and bool(statement.reads & needed)


def _statements(tree: ast.Module) -> list[_Statement]:
    imported = _imported_names(tree)
    statements = [
        _statement(node, imported) for node in tree.body if not _is_for_main_program_only(node)
    ]
    defined = {each.node.name: each for each in statements if isinstance(each.node, _DEFINITIONS)}
    for statement in statements:
        followed: set[str] = set()
        while names := (statement.reads & defined.keys()) - followed:
            followed |= names
            for name in names:
                # A call of a component does not declare it again.
                ignored = {_DECORATOR} if _declares(defined[name]) else set()
                statement.reads |= defined[name].reads - ignored
    return statements


def _is_for_main_program_only(node: ast.stmt) -> bool:
    tests = ("__name__ == '__main__'", "'__main__' == __name__")
    return isinstance(node, ast.If) and not node.orelse and ast.unparse(node.test) in tests


def _imported_names(tree: ast.Module) -> dict[str, str]:
    """Returns the full name of what each imported name stands for."""
    names: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            roots = ((alias, alias.name.partition(".")[0]) for alias in node.names)
            names |= {alias.asname or root: root for alias, root in roots}
        elif isinstance(node, ast.ImportFrom):
            names |= {each.asname or each.name: f"{node.module}.{each.name}" for each in node.names}
    if "engine.*" in names.values():
        names |= {name: f"engine.{name}" for name in (*_STARTS_WORK, *WRITABLE_ROLES)}
    return names


def _statement(node: ast.stmt, imported: dict[str, str]) -> _Statement:
    table = symtable.symtable(ast.unparse(node), "<statement>", "exec")
    reads = set(_globals_read(table))
    changes = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    used = {imported[name] for name in reads & imported.keys()}
    for inner in ast.walk(node):
        if isinstance(inner, ast.Attribute) and isinstance(inner.value, ast.Name):
            used.add(f"{imported.get(inner.value.id)}.{inner.attr}")
        if not isinstance(node, _DEFINITIONS):
            changes |= _changed_in_place(inner) - imported.keys()
    for marker, names in ((_WORK, _STARTS_WORK), (_DECORATOR, WRITABLE_ROLES)):
        if any(f"engine.{name}" in used for name in names):
            reads.add(marker)
    return _Statement(node, reads, changes)


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_referenced() and symbol.is_global():
            yield symbol.get_name()
    for child in table.get_children():
        yield from _globals_read(child)


def _changed_in_place(node: ast.AST) -> set[str]:
    """Returns the variable that `table[key] = value` or `table.append(value)` changes."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute() as target)):
            root: ast.expr = target
        case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
            root = node
        case _:
            return set()
    while isinstance(root, ast.Attribute | ast.Subscript):
        root = root.value
    return {root.id} if isinstance(root, ast.Name) else set()
