"""Steps in words."""

import ast
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from engine.debugging.lines.recording import LineRecording
from engine.debugging.lines.tracer import Kind, Step
from engine.debugging.lines.values import Value, cell_text
from engine.plugins.source import Source
from engine.support.wording import count, listing

_CELLS_SPELLED_OUT = 2
_LONGEST_STRETCH = 8
_PRINTED_STEPS = 60


def effect_of(step: Step) -> str:
    """What a step did, apart from its draws."""
    function, variables = step.functions[-1], step.variables
    if step.kind is Kind.ENTER:
        return f"{function} begins" + f", with {listing(variables)}" * bool(variables) + "."
    results = step.results
    sentences = [_change(step, name) for name in step.changed if name not in results]
    if step.skipped:
        sentences.append(f"{count(step.skipped, 'line')} before this one ran unrecorded.")
    match step.kind:
        case Kind.CALL:
            sentences.append(f"This line calls {step.detail}.")
        case Kind.RETURN:
            sentences.append(f"{function} returns {listing(variables[n].text for n in results)}.")
        case Kind.RAISE:
            sentences.append(f"This line raises {step.detail}")
        case Kind.STOP:
            sentences.append("The call was stopped here.")
    return " ".join(filter(None, (*sentences, _branch(step)))) or "No variable changes."


def warning_of(step: Step) -> str:
    """A sentence on a line whose effect came through shared memory, or else nothing."""
    for sharing in step.sharing.values():
        if all(_is_rewritten(step, name) for name in (sharing.name, sharing.other)):
            return (
                f"{sharing.other} and {sharing.name} share memory, so this one line changed both. "
                "Use .copy() to keep them apart."
            )
    for name in _overwritten_views(step):
        return (
            f"A slice of {name} is a view, not a copy, and this line overwrites {name} before it "
            "reads that slice. Use .copy() on the right of the = sign."
        )
    return ""


def heading_of(recording: LineRecording) -> str:
    """How the call went, and whether the recording is true to it."""
    invocation = recording.invocation
    failure = invocation.failure.summary if invocation.failure else ""
    same = "The same call was made again, and gave the same result."
    compiled = " It ran as plain Python here, and not compiled." * invocation.compiled
    return " ".join(filter(None, (failure, recording.doubt))) or same + compiled


def printed(recording: LineRecording) -> list[str]:
    """The steps as lines of text. Of a long call, only the beginning and the end are given."""
    steps, lines, half = recording.steps, [], _PRINTED_STEPS // 2
    for index, step in enumerate(steps):
        if half <= index < len(steps) - half:
            lines += [f"      ... {count(len(steps) - 2 * half, 'step')} ..."] * (index == half)
            continue
        margin = "  " * (len(step.functions) - 1)
        lines.append(f"{step.line:>4}  {margin}{step.source.line(step.line).strip()}")
        lines += [f"{'':10}{margin}{remark}" for remark in _remarks(recording, step) if remark]
    return [*lines, recording.doubt] if recording.doubt else lines


def _remarks(recording: LineRecording, step: Step) -> Iterator[str]:
    yield from map(str, step.draws)
    if step.kind is Kind.ENTER:
        yield from (f"{name} is {value.text}." for name, value in step.variables.items())
        return
    yield effect_of(step)
    for name in step.changed:
        value = step.variables[name]
        if name in step.sharing and not _is_rewritten(step, name):
            yield f"{name} is {step.sharing[name].text}."
        if value.cells is not None and (flaws := value.flaws(recording.invocation.encoding)[1]):
            yield f"{name} {flaws}."
    yield warning_of(step)


def _is_rewritten(step: Step, name: str) -> bool:
    """Whether a step wrote into an array that was there before."""
    new, old = step.variables.get(name), step.before.get(name)
    return bool(new and old and new is not old and new.identity and new.identity == old.identity)


def _change(step: Step, name: str) -> str:
    new, old = step.variables[name], step.before.get(name)
    if new.cells is None or old is None or old.cells is None or not _is_rewritten(step, name):
        is_known = old is not None and old.cells is None and new.cells is None
        was = f" (it was {old.text[:60]})" if old and is_known else ""
        return f"{name} is {new.text[:120]}{was}."
    changed = np.argwhere(new.changed_from(old))
    if not len(changed):
        return f"{name} shrinks to {new.text}."
    start, end = changed[0, 0], changed[-1, 0] + 1
    is_row = new.keys is None and new.cells.ndim == 1 and new.cells.shape == old.cells.shape
    if is_row and 1 < len(changed) == end - start <= _LONGEST_STRETCH:
        now, was = (Value(cells=cells[start:end]).text for cells in (new.cells, old.cells))
        return f"{name}[{start}:{end}] is {now} (it was {was})."
    places = [tuple(place) for place in changed[:_LONGEST_STRETCH].tolist()]
    if len(changed) > _LONGEST_STRETCH:
        return f"{name} changes in {len(changed):,} places."
    if len(changed) > _CELLS_SPELLED_OUT:
        return f"{name} changes at {listing(f'[{new.place_text(place)}]' for place in places)}."
    return " ".join(_cell_change(name, new, old, place) for place in places)


def _cell_change(name: str, new: Value, old: Value, place: tuple[int, ...]) -> str:
    assert new.cells is not None and old.cells is not None
    had = new.keys is None and new.cells.shape == old.cells.shape
    was = f" (it was {cell_text(old.cells[place].item())})" if had else ""
    return f"{name}[{new.place_text(place)}] is {cell_text(new.cells[place].item())}{was}."


@lru_cache(maxsize=8)
def _statements(source: Source) -> dict[int, ast.stmt]:
    """The statement that begins on each line."""
    try:
        nodes = list(ast.walk(ast.parse(source.text)))
    except SyntaxError:  # a notebook's cell may hold commands that are not Python
        return {}
    return {node.lineno: node for node in reversed(nodes) if isinstance(node, ast.stmt)}


def _branch(step: Step) -> str:
    """Which way a condition or a loop went, as the next line shows."""
    node = _statements(step.source).get(step.line)
    if not (step.next_line and isinstance(node, ast.If | ast.While | ast.For)):
        return ""
    first, last = node.body[0].lineno, node.body[-1].end_lineno or 0
    if node.lineno == first or node.lineno <= step.next_line < first:
        return ""
    enters = first <= step.next_line <= last
    if isinstance(node, ast.For):
        return "" if enters else "The loop ends."
    return f"The condition is {'true' if enters else 'false'}."


def _overwritten_views(step: Step) -> Iterator[str]:
    """The arrays that a line such as `a[i:], b[i:] = b[i:], a[i:]` writes and then reads."""
    match _statements(step.source).get(step.line):
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            written = [_sliced(target) for target in targets]
            for place, name in enumerate(map(_sliced, values)):
                if name in written[:place] and _is_rewritten(step, name):
                    yield from [name] * step.variables[name].is_array


def _sliced(node: ast.expr) -> str:
    match node:
        case ast.Subscript(value=ast.Name(id=name), slice=ast.Slice()):
            return name
    return ""
