import pickle
from textwrap import dedent

import numpy as np
import pytest

import engine
from engine.debugging.lines import tracer
from engine.debugging.lines.describing import (
    advice_of,
    effect_of,
    heading_of,
    place_of,
    reading_of,
    warning_of,
)
from engine.debugging.lines.events import calls_behind
from engine.debugging.lines.recording import record_lines
from engine.debugging.lines.tracer import Kind
from engine.playback import Playback
from engine.plugins.code import Code
from engine.plugins.invocation import CallFailed, Invocation
from engine.plugins.templates import template
from engine.simulation.simulation import Simulation
from tests.plugin_setups import setup_with


@pytest.fixture
def load(tmp_path):
    def write(text):
        (tmp_path / "mine.py").write_text("import numpy as np\nimport engine\n" + dedent(text))
        return engine.load_plugin(tmp_path / "mine.py")

    return write


def lines_of(function, genes=(0, 1, 2, 3), **options):
    """Record a mutation of a permutation that no run has called."""
    given = {"genes": np.array(genes)}
    code = Code.of("mutation", function, None)
    return record_lines(Invocation(code, {}, engine.Permutation(len(genes)), given), **options)


def text_of(step):
    return step.source.line(step.line).strip()


def step_at(recording, start):
    return next(step for step in recording.steps if text_of(step).startswith(start))


def said(describe, recording, start):
    """What is said at each execution of a line."""
    steps = enumerate(recording.steps)
    return [describe(recording, at) for at, step in steps if text_of(step).startswith(start)]


def returned(recording):
    last = recording.steps[-1].variables
    return [value.cells.tolist() for name, value in last.items() if name.startswith("returned")]


@pytest.mark.parametrize(
    "role", ["selection", "crossover", "mutation", "replacement", "rescaling", "extinction"]
)
def test_every_call_of_every_role_is_made_again_and_the_run_is_untouched(load, role):
    load(template(role, "bits", "mine"))
    watched, alone = (Simulation(setup_with(**{role: "mine"})) for _ in range(2))
    for _ in range(2):
        playback = Playback(watched.trace())
        offered = [calls for event in playback.events if (calls := calls_behind(event))]
        assert offered and all(calls.invocations == playback.recording.calls for calls in offered)
        assert all(record_lines(call).doubt == "" for call in playback.recording.calls)
    alone.step(2)
    assert watched.checkpoint() == alone.checkpoint()


def test_a_local_search_is_made_again_without_an_evaluation(load):
    load("""
    @engine.local_search(engine.Bits, state={"tries": 0})
    def climb(genes, fitness, neighbour, state):
        state.tries += 1
        other = neighbour(genes)
        return other if fitness(other) > fitness(genes) else genes
    """)
    simulation = Simulation(setup_with(local_search="climb"))
    events, before = Playback(simulation.trace()).events, simulation.checkpoint()
    for event in (each for each in events if each.kind == "improvement"):
        calls = calls_behind(event)
        recording = record_lines(calls.invocations[calls.chosen])
        assert recording.doubt == "" and recording.steps[1].changed == ["state.tries"]
        assert returned(recording) == [event.scene.encoding.unpack(event.after.genes).tolist()]
    assert recording and simulation.checkpoint() == before


def test_each_event_opens_the_call_that_made_it(load):
    load("""
    @engine.mutation(engine.Permutation)
    def sometimes(genes, rng):
        return rng.permutation(genes) if rng.random() < 0.5 else genes

    @engine.crossover(engine.Permutation)
    def shuffled(first, second, rng):
        return rng.permutation(first), rng.permutation(second)
    """)
    setup = setup_with("permutation", mutation="sometimes", crossover="shuffled")
    seen = set()
    for event in Playback(Simulation(setup).trace()).events:
        if event.kind == "mating" and not event.crossed:
            assert calls_behind(event) is None
        elif event.kind in ("mating", "mutation"):
            calls = calls_behind(event)
            made = [*event.children, *event.discarded] if event.kind == "mating" else [event.after]
            recording = record_lines(calls.invocations[calls.chosen])
            assert returned(recording) == [child.genes.tolist() for child in made]
            seen.add(event.kind)
    assert seen == {"mating", "mutation"}


@pytest.mark.parametrize(
    ("options", "body"),
    [
        ("", "(genes): return genes @ np.arange(9)"),
        (", noisy=True", "(genes, rng): return genes.sum() + rng.normal()"),
        (", batch=True", "(genes): return genes @ np.arange(9)"),
        (", batch=True, noisy=True", "(genes, rng): return genes[:, 0] + rng.random(len(genes))"),
        (", compiled=True", "(genes): return genes[0] + 2 * genes[3]"),
    ],
)
def test_an_evaluation_opens_the_call_that_scored_its_row(load, options, body):
    load(f"@engine.problem(engine.Bits(9){options})\ndef mine{body}")
    simulation = Simulation(setup_with(problem="mine"))
    playback, before = Playback(simulation.trace()), simulation.checkpoint()
    evaluations = [event for event in playback.events if event.kind == "evaluation"]
    assert evaluations
    for event in evaluations:
        calls = calls_behind(event)
        recording = record_lines(call := calls.invocations[calls.chosen])
        assert recording.doubt == "" and event.entry.score in np.ravel(call.result)
        assert ("not compiled" in heading_of(recording)) == ("compiled" in options)
    assert simulation.checkpoint() == before


def test_calls_past_the_limit_are_not_kept_and_no_event_gets_another_call(load, monkeypatch):
    monkeypatch.setattr("engine.plugins.invocation.MAX_CAPTURED_BYTES", 3000)
    load("@engine.mutation(engine.Bits)\ndef mine(genes, rng): return 1 - genes")
    playback = Playback(Simulation(setup_with(mutation="mine")).trace())
    offers = [calls_behind(event) for event in playback.events if event.kind == "mutation"]
    assert len(playback.recording.calls) == 3
    assert [offer and offer.chosen for offer in offers] == [0, 1, *[None] * 9]


def test_a_failure_opens_at_its_line_with_the_state_that_the_call_began_with(load):
    load("""
    def share(count):
        return 1 // (3 - int(count))

    @engine.extinction
    def counting(memory):
        try:
            [][0]
        except IndexError:
            memory[0] += 1
        return 0 * share(memory[0])
    """)
    with pytest.raises(CallFailed) as caught:
        Simulation(setup_with(extinction="counting")).step(5)
    for _ in range(2):
        recording = record_lines(caught.value.invocation)
        step = recording.steps[recording.opening]
        assert recording.doubt == "" and step.functions == ("counting", "share")
        assert text_of(step).startswith("return 1 //") and step.variables["count"].text == "3"
    assert pickle.loads(pickle.dumps(caught.value)).invocation.arguments["memory"][0] == 2


def test_a_call_that_does_not_repeat_says_so_and_leaves_the_shared_generator_alone(load):
    load("""
    @engine.mutation(engine.Permutation)
    def stray(genes, rng):
        return np.random.permutation(genes)
    """)
    np.random.seed(1)
    call = Simulation(setup_with("permutation", mutation="stray")).trace().calls[0]
    before = np.random.get_state()[1:3]
    assert "gave another result" in record_lines(call).doubt
    np.testing.assert_equal(np.random.get_state()[1:3], before)


def swapped(genes, a, b):
    genes[a], genes[b] = genes[b], genes[a]
    return genes


def test_helpers_comprehensions_and_draws_are_followed():
    def mutate(genes, rng):
        places = [int(rng.integers(len(genes))) + 10 * k for k in range(2)]
        rng.shuffle(places)
        child = swapped(genes.copy(), 0, 3)
        return child  # noqa: RET504

    recording = lines_of(mutate)
    outer = recording.steps[-1]
    draws = [draw for step in recording.steps for draw in step.draws]
    first, second = int(draws[0].result), int(draws[1].result) + 10
    assert [draw.call for draw in draws] == [*["integers(4)"] * 2, f"shuffle([{first} {second}])"]
    assert draws[2].result == outer.variables["places"].text
    swap = step_at(recording, "genes[a]")
    assert swap.functions == ("mutate", "swapped") and swap.changed == ["genes"]
    assert said(effect_of, recording, "genes[a]") == [
        "genes[0] is 3 (it was 0). genes[3] is 0 (it was 3)."
    ]
    assert outer.variables["genes"].text == "[0 1 2 3]"
    last, calling = len(recording.steps) - 1, recording.steps.index(step_at(recording, "child ="))
    assert recording.steps[recording.origin(last, "child", (3,))] is swap
    assert recording.steps[recording.origin(last, "child", (1,))].kind is Kind.ENTER
    assert recording.step_over(calling, 1) == last - 1


def test_shared_memory_is_remarked_on_only_where_there_is_some():
    def mutate(genes, rng):
        same, tail, odd, copy = genes, genes[2:], genes[::-2], genes.copy()
        items, others = [0, 1, 2], [3, 4, 5]
        items[1:], others[1:] = others[1:], items[1:]
        copy[1:], tail[:] = copy[:0:-1].copy(), 7
        copy[:2], genes[:2] = genes[:2] + 1, copy[:2]
        return same, odd

    recording = lines_of(mutate)
    remarks = {name: each.text for name, each in step_at(recording, "same").sharing.items()}
    assert remarks == {
        "same": "another name for genes, not a copy",
        "tail": "a view of genes from position 2, not a copy",
        "odd": "a view of genes, not a copy",
    }
    assert said(warning_of, recording, "items[1:]") == [""]

    def swap(genes, rng):
        other = genes[::-1].copy()
        genes[2:], other[2:] = other[2:], genes[2:]

    assert "A slice of genes is a view" in said(warning_of, lines_of(swap), "genes[2:]")[0]


def test_shared_memory_is_warned_of_only_if_an_overwritten_value_is_read_later():
    def on_purpose(genes, rng):
        child = genes
        part = child[1:]
        part[:] = part[::-1].copy()
        return child

    def by_mistake(genes, rng):
        kept = genes[:2]
        genes[:2] = genes[2:]
        genes[2:] = kept

    def by_another_name(genes, rng):
        child = genes
        child[0] = genes[1]
        child[1] = genes[0]

    assert not any(said(warning_of, lines_of(on_purpose), ""))
    for function, lost in ((by_mistake, "kept"), (by_another_name, "genes")):
        recording = lines_of(function)
        (warning,) = filter(None, said(warning_of, recording, ""))
        assert warning.startswith(f"{lost} changed too")
        assert f"Since line {recording.steps[1].line}," in warning


def test_the_turns_of_nested_loops_are_counted():
    def mutate(genes, rng):
        for place in range(3):
            left = sum([1 for _ in range(place)])
            while left:
                left -= 1
        while True:
            left += 1
            if left == 2:
                break
        return genes

    recording = lines_of(mutate)
    assert [text.partition(", ")[2] for text in said(place_of, recording, "left -= 1")] == [
        "turn 1 of 1 within turn 2 of 3",
        "turn 1 of 2 within turn 3 of 3",
        "turn 2 of 2 within turn 3 of 3",
    ]
    assert said(place_of, recording, "left += 1")[1].endswith(", turn 2 of 2")
    assert said(effect_of, recording, "for place")[-1] == "The loop ends after 3 turns."
    assert said(effect_of, recording, "while left")[0].endswith("The loop makes no turn.")
    assert "turn" not in said(place_of, recording, "return")[0]


def test_a_line_shows_the_values_that_it_read_before_it_changed_them():
    def mutate(genes, rng):
        partner, at = {3: 0, 2: 1}, 3
        genes[at] = partner[genes[at]]
        genes[0] += 2
        if at < 2 and genes[at]:
            at = 0
        for k in range(1, at):
            genes[k] = genes[k - 1 : k + 1].sum()
        return genes[at + 1]

    recording = lines_of(mutate)
    assert said(reading_of, recording, "genes[at]") == [
        "It read at = 3,  genes[at] = genes[3] = 3,  partner[genes[at]] = partner[3] = 0."
    ]
    marked = {read.name: read.cells.tolist() for read in recording.reads(2)[1:]}
    assert marked == {"genes": [False, False, False, True], "partner": [True, False]}
    assert said(reading_of, recording, "genes[0]") == ["It read genes[0] = 0."]
    assert said(reading_of, recording, "if at") == ["It read at = 3."]
    assert said(reading_of, recording, "for") == ["It read at = 3,  range(1, at) = 1 to 2.", "", ""]
    assert said(reading_of, recording, "genes[k]")[0].endswith("= genes[0:2] = [2 1].")
    assert said(reading_of, recording, "return") == ["It read at = 3."]


@pytest.mark.parametrize(("ending", "is_blamed"), [("return genes", False), ("genes[99]", True)])
def test_only_a_line_that_ends_the_call_with_an_error_is_at_fault(load, ending, is_blamed):
    load(f"""
    @engine.mutation(engine.Permutation)
    def mine(genes, rng):
        try:
            genes[99]
        except IndexError:
            genes[:2] = 0
        {ending}
    """)
    with pytest.raises(CallFailed) as caught:
        Simulation(setup_with("permutation", mutation="mine")).step()
    recording = record_lines(caught.value.invocation)
    last = len(recording.steps) - 1
    assert [at for at in range(last + 1) if recording.is_at_fault(at)] == [last] * is_blamed
    assert ("red frame" in advice_of(recording, last)) != is_blamed
    assert is_blamed or "repeats 0 at positions 0 and 1, and lacks" in heading_of(recording)


def test_a_permutation_is_marked_but_gaps_and_masks_are_not():
    def mutate(genes, rng):
        waiting, mask, zeros = [None, 2, -1, 0], genes > 1, np.zeros(4, int)
        genes[0] = genes[3]
        return waiting, mask, zeros

    recording = lines_of(mutate)
    variables, encoding = recording.steps[-1].variables, recording.invocation.encoding
    repeated, remark = variables["genes"].flaws(encoding)
    assert repeated.tolist() == [True, False, False, True] and remark == "repeats 3; lacks 0"
    remarks = [variables[name].flaws(encoding)[1] for name in ("waiting", "mask", "zeros")]
    assert remarks == ["lacks 1 and 3", "", ""]


def test_odd_values_are_shown_without_running_their_code():
    class Touchy:
        def __repr__(self):
            raise AssertionError

    def mutate(genes, rng):
        loop = [1]
        loop.append(loop)
        odd = Touchy(), np.zeros(200_000), 10**5000, {1: Touchy()}, [[1], [1, 2]]
        ragged, huge, words, empty = [[1], [1, 2]], [10**400, None], {"a": "b"}, []
        return loop, odd, ragged, huge, words, empty

    recording = lines_of(mutate)
    texts = {name: value.text for name, value in recording.steps[-1].variables.items()}
    assert recording.steps[-1].kind is Kind.RETURN and all(said(effect_of, recording, ""))
    assert texts["odd"].startswith("(<Touchy>, an array of shape (200000,), a number of")
    assert (texts["ragged"], texts["words"], texts["empty"]) == ("[[1], [1, 2]]", "{a: b}", "[]")


def test_a_long_call_keeps_its_beginning_and_its_failure(monkeypatch):
    monkeypatch.setattr(tracer, "MAX_STEPS", 50)

    def mutate(genes, rng):
        for turn in range(500):
            try:
                genes[4]
            except IndexError:
                genes[0] = turn
        return genes[turn]

    recording = lines_of(mutate)
    last = recording.steps[recording.opening]
    assert len(recording.steps) == 51 and last is recording.steps[-1]
    assert text_of(last) == "return genes[turn]" and last.variables["turn"].text == "499"
    assert "ran unrecorded" in effect_of(recording, recording.opening)


def spin():
    while True: pass  # fmt: skip  # noqa: E701


def stubborn(genes, rng):
    while True:
        try:
            spin()
        except:  # noqa: E722
            continue


@pytest.mark.parametrize("function", [stubborn, lambda genes, rng: spin()])
def test_an_endless_loop_is_stopped_even_if_it_catches_everything(function, monkeypatch):
    monkeypatch.setattr(tracer, "MAX_STEPS", 20)
    monkeypatch.setattr(tracer, "UNRECORDED_SECONDS", 0.01)

    def mutate(genes, rng):
        return function(genes, rng)

    recording = lines_of(mutate)
    assert "was stopped" in recording.doubt and recording.steps[-1].kind is Kind.STOP
