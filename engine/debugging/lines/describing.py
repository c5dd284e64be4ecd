"""Steps in words."""

import ast
from collections.abc import Iterator

import numpy as np

from engine.debugging.lines.recording import LineRecording
from engine.debugging.lines.sharing import Sharing
from engine.debugging.lines.syntax import enters_block, names_in, statement_of, written_in
from engine.debugging.lines.tracer import Kind, Step
from engine.debugging.lines.values import Value, cell_text
from engine.support.wording import count, listing

_CELLS_SPELLED_OUT = 2
_LONGEST_STRETCH = 8
_MOST_READS = 6
_PRINTED_STEPS = 60


def place_of(recording: LineRecording, index: int) -> str:
    """A step's line, and which turn it is of the two loops nearest around it."""
    step, turns = recording.steps[index], recording.turns[index]
    if turns and turns[-1].loop.node is statement_of(step) and not enters_block(step):
        turns = turns[:-1]  # the heading of a loop belongs only to a turn that it begins
    return f"Line {step.line}" + ", " * bool(turns) + " within ".join(map(str, turns[:-3:-1]))


def reading_of(recording: LineRecording, index: int) -> str:
    """The values that a step read. If there are many, plain variables are left out first."""
    texts = [read.text for read in recording.reads(index)]
    kept = sorted(texts, key=lambda text: text.partition(" ")[0].isidentifier())[:_MOST_READS]
    return f"It read {',  '.join(text for text in texts if text in kept)}." if texts else ""


def effect_of(recording: LineRecording, index: int) -> str:
    """What a step did, apart from its draws."""
    step = recording.steps[index]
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
    return " ".join(filter(None, (*sentences, _branch(recording, index)))) or "No variable changes."


def warning_of(recording: LineRecording, index: int) -> str:
    """A sentence on a line whose effect came through shared memory, or else nothing."""
    step = recording.steps[index]
    for sharing in step.sharing.values():
        if lost := _overwritten_unawares(recording, index, sharing):
            line = recording.steps[_first_sharing(recording, index, sharing)].line
            return (
                f"{lost} changed too, and is read again later. Since line {line}, {sharing.name} "
                f"is {sharing.text}. Use .copy() there to keep them apart."
            )
    for name in _overwritten_views(step):
        return (
            f"A slice of {name} is a view, not a copy, and this line overwrites {name} before it "
            "reads that slice. Use .copy() on the right of the = sign."
        )
    return ""


def advice_of(recording: LineRecording, index: int) -> str:
    """How to go on from the line that handed back a wrong result."""
    step, invocation = recording.steps[index], recording.invocation
    if not (invocation.failure and step.kind is Kind.RETURN and step is recording.steps[-1]):
        return ""
    results = (step.variables[name] for name in step.results)
    if any(each.cells is not None and each.flaws(invocation.encoding)[0].any() for each in results):
        return "The mistake is probably earlier. Click a gene with a red frame to see what set it."
    return "The mistake may be earlier. Click a wrong value to go to the line that set it."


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
        turns = place_of(recording, index).partition(", ")[2]
        code = step.source.line(step.line).strip() + f"    ({turns})" * bool(turns)
        lines.append(f"{step.line:>4}  {margin}{code}")
        lines += [f"{'':10}{margin}{remark}" for remark in _remarks(recording, index) if remark]
    return [*lines, recording.doubt] if recording.doubt else lines


def _remarks(recording: LineRecording, index: int) -> Iterator[str]:
    step = recording.steps[index]
    yield reading_of(recording, index)
    yield from map(str, step.draws)
    if step.kind is Kind.ENTER:
        yield from (f"{name} is {value.text}." for name, value in step.variables.items())
        return
    yield effect_of(recording, index)
    for name in step.changed:
        value = step.variables[name]
        if name in step.sharing and not _is_rewritten(step, name):
            yield f"{name} is {step.sharing[name].text}."
        if value.cells is not None and (flaws := value.flaws(recording.invocation.encoding)[1]):
            yield f"{name} {flaws}."
    yield warning_of(recording, index)


def _overwritten_unawares(recording: LineRecording, index: int, sharing: Sharing) -> str:
    """Of two variables that share memory, the one that a step overwrote by accident.

    Writing through a view on purpose, and then returning the whole array, is no mistake.
    """
    step, pair = recording.steps[index], (sharing.name, sharing.other)
    if not all(_is_rewritten(step, name) for name in pair):
        return ""
    unnamed = next((name for name in pair if name not in written_in(step)), sharing.name)
    if unnamed == sharing.other and not sharing.is_same:
        return ""
    for later in recording.steps[index + 1 :]:
        if later.frame == step.frame and later.sharing.get(sharing.name) != sharing:
            break
        if later.frame == step.frame and unnamed in names_in(later):
            is_result = later.kind is Kind.RETURN and not set(pair) <= names_in(later)
            return "" if is_result and sharing.is_same else unnamed
    return ""


def _first_sharing(recording: LineRecording, index: int, sharing: Sharing) -> int:
    """The step since which two variables have shared their memory."""
    frame, found = recording.steps[index].frame, index
    for earlier in range(index, -1, -1):
        if (step := recording.steps[earlier]).frame == frame:
            if step.sharing.get(sharing.name) != sharing:
                break
            found = earlier
    return found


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


def _branch(recording: LineRecording, index: int) -> str:
    """Which way a condition or a loop went."""
    step, turns = recording.steps[index], recording.turns[index]
    enters, node = enters_block(step), statement_of(step)
    if enters is None:
        return ""
    sentences = [] if isinstance(node, ast.For) else [f"The condition is {str(enters).lower()}."]
    if not enters and turns and turns[-1].loop.node is node:
        number = turns[-1].number
        ending = f"ends after {count(number, 'turn')}" if number else "makes no turn"
        sentences.append(f"The loop {ending}.")
    return " ".join(sentences)


def _overwritten_views(step: Step) -> Iterator[str]:
    """The arrays that a line such as `a[i:], b[i:] = b[i:], a[i:]` writes and then reads."""
    match statement_of(step):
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
