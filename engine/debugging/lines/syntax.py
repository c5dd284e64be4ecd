"""Finds the statement on a line of a user's source."""

import ast
from functools import lru_cache

from engine.debugging.lines.tracer import Step
from engine.plugins.source import Source

Block = ast.If | ast.While | ast.For


@lru_cache(maxsize=8)
def _statements(source: Source) -> dict[int, ast.stmt]:
    try:
        nodes = list(ast.walk(ast.parse(source.text)))
    except SyntaxError:  # a notebook's cell may hold commands that are not Python
        return {}
    found: dict[int, ast.stmt] = {}
    for node in nodes:  # the outer statements come first, and keep a line that they share
        if isinstance(node, ast.stmt):
            last = node.body[0].lineno - 1 if isinstance(node, Block) else node.end_lineno
            last = node.lineno if hasattr(node, "body") and not isinstance(node, Block) else last
            for line in range(node.lineno, max(node.lineno, last or 0) + 1):
                found.setdefault(line, node)
    return found


def statement_of(step: Step) -> ast.stmt | None:
    """The statement that a step's line is part of. A block counts only with its heading."""
    return None if step.is_inline else _statements(step.source).get(step.line)


def enters_block(step: Step) -> bool | None:
    """Whether a condition or a loop went into its body, or None if this step does not tell."""
    node = statement_of(step)
    if not (step.next_line and isinstance(node, Block)):
        return None
    first, last = node.body[0].lineno, node.body[-1].end_lineno or 0
    if node.lineno == first or node.lineno <= step.next_line < first:
        return None
    return first <= step.next_line <= last


def names_in(step: Step) -> set[str]:
    """The variables that a step's line mentions."""
    node = statement_of(step)
    parts = ast.walk(node) if node else ()
    return {part.id for part in parts if isinstance(part, ast.Name) and part.lineno == step.line}


def written_in(step: Step) -> set[str]:
    """The arrays that a step's line assigns to by index, or else all that it mentions."""
    node = statement_of(step)
    parts = (part for part in (ast.walk(node) if node else ()) if isinstance(part, ast.Subscript))
    targets = {ast.unparse(part.value) for part in parts if isinstance(part.ctx, ast.Store)}
    return targets or names_in(step)
