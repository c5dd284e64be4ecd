import json
import math
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import engine
from engine.charts.canvas_svg import svg_of
from engine.core import trace
from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.playback import Playback, report
from engine.playback.events.crossover import Mating
from engine.playback.events.mutation import Mutation
from engine.playback.handout import handout
from tests.setups import EVERY_OPERATOR, small

_NUMBER = r"\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_SUM = re.compile(rf"((?:exp|cos|{_NUMBER}|[-−+×÷^() ])+) = (-?{_NUMBER})")
_PYTHON = str.maketrans({"−": "-", "×": "*", "÷": "/", "^": "**"})


def playbacks(document, generations=3):
    simulation = engine.Simulation(engine.load(document))
    return [Playback(simulation.trace()) for _ in range(generations)]


def of_kind(playback, kind):
    return [event for event in playback.events if event.kind == kind]


def assert_sums_are_right(text):
    """A student who redoes a sum from its rounded numbers gets nearly the printed result."""
    for left, right in _SUM.findall(text):
        if re.search("[−+×÷^]", left):
            value = eval(left.translate(_PYTHON), {"exp": math.exp, "cos": math.cos})
            largest = max(map(float, re.findall(_NUMBER, left)))
            assert value == pytest.approx(float(right), rel=2e-3, abs=1e-3 * min(largest, 10)), text


def assert_steps_make_the_children(event, steps, encoding):
    before, after = [getattr(event, "before", None)], [getattr(event, "after", None)]
    if isinstance(event, Mating):
        before, after = event.parents, [*event.children, *event.discarded]
    children = [encoding.unpack(entry.genes) for entry in before]
    for step in steps:
        assert step.title != "The operator's own change"
        for side, positions, genes in step.changes:
            children[side][positions] = genes
    assert [child.tolist() for child in children] == [
        encoding.unpack(entry.genes).tolist() for entry in after
    ]


def assert_steps_single_out_the_rows(event, steps):
    found = [getattr(s.outcome, "label", s.outcome) for s in steps if s.outcome is not None]
    if event.kind in ("choice", "tournament"):
        assert found[-1] == event.winner.label
    elif event.kind == "duel":
        assert found == [event.parent.label, *[event.child.label] * bool(event.keeping)]
    elif event.kind in ("elimination", "kill"):
        assert found == [event.victim.label]
    elif event.kind == "absorption":
        assert found == [event.taker.label]
    elif event.kind == "copies" and event.stage == "rescaling":
        assert found == [event.after.copies]
    elif event.kind == "keep" and steps:
        rank = re.search(r"(\d+) (?:is|are) kept.* rank (\d+)", steps[0].text)
        assert int(rank[2]) <= int(rank[1]) if rank else found in ([], [event.source.label])
    elif (event.kind, event.stage) == ("stage", "extinction") and found:
        assert found == [any(each.kind == "extinction" for each in event.phase.events)]


def deciding_draws(playback):
    """Once there are enough victims, the rest draw in vain. A newcomer shows its genes instead."""
    rows = playback.recording.details.rows
    rows = rows[(rows[:, 1] < Detail.SUBJECT) & ~((rows[:, 1] == Draw.VICTIM) & (rows[:, 6] == 0))]
    newcomers = [event.notes_read - 2 for event in of_kind(playback, "newcomer")]
    return [(kind, number) for note, kind, *_, number, _ in rows.tolist() if note not in newcomers]


@pytest.mark.parametrize("document", EVERY_OPERATOR)
def test_the_inner_steps_show_every_draw_and_give_what_the_compiled_run_made(document):
    pictured = set()
    for playback in playbacks(document, 3 if "extinction" in document else 1):
        shown = []
        for event in playback.events:
            steps = playback.steps(event)
            shown += [(each.kind, each.number) for step in steps for each in step.draws]
            if isinstance(event, Mating | Mutation):
                assert_steps_make_the_children(event, steps, playback.scene.encoding)
            assert_steps_single_out_the_rows(event, steps)
            for step in steps:
                assert step.title and step.text.endswith(".") and " nan" not in step.text
                assert_sums_are_right(step.text)
                kind = event.kind, getattr(step.draw_figure, "func", step.draw_figure).__qualname__
                if kind not in pictured:
                    pictured.add(kind)
                    figure = step.figure
                    assert figure.groups or figure.tallies or figure.table or figure.canvases
        assert sorted(shown) == sorted(deciding_draws(playback))


def test_a_chain_of_pmx_ends_at_the_gene_that_the_operator_put_there():
    steps = [
        step
        for playback in playbacks(small({"name": "n-queens"}), 5)
        for event in of_kind(playback, "mating")
        for step in playback.steps(event)
    ]
    chains = [step for step in steps if "→" in step.title]
    assert max(step.title.count("→") for step in chains) > 1
    for step in chains:
        assert step.title.endswith(f" {step.changes[0].values[0]}")


def test_a_recording_is_bounded_and_later_steps_are_fetched_again(monkeypatch):
    document = small(
        {"name": "sphere"}, crossover={"name": "blend"}, selection={"name": "roulette"}
    )
    [whole] = playbacks(document, 1)
    monkeypatch.setattr(trace, "MAX_DETAILS", 150)
    [bounded] = playbacks(document, 1)
    assert len(bounded.recording.details.rows) == 150 < len(whole.recording.details.rows)
    last = of_kind(bounded, "mating")[-1]
    assert not bounded.inner_steps.are_ready(last)
    bounded.inner_steps.prepare(last)
    assert bounded.inner_steps.are_ready(last)
    for one, other in zip(*(each.events[::-1] for each in (whole, bounded)), strict=True):
        if one.stage in ("selection", "crossover"):
            assert [s.text for s in whole.steps(one)] == [s.text for s in bounded.steps(other)]


def test_one_last_step_stands_for_those_past_the_limit():
    [playback] = playbacks(small({"name": "tsp", "cities": 40}, crossover={"name": "order"}), 1)
    event = max(of_kind(playback, "improvement"), key=lambda event: len(playback.steps(event)))
    steps = playback.inner_steps.of(event, 2)
    assert [step.title for step in steps[2:]] == ["The other steps"]
    assert_steps_make_the_children(event, steps, playback.scene.encoding)


def test_a_canvas_becomes_svg_in_which_text_stays_text():
    canvas, hostile = Canvas(), '<script>"&'
    canvas.caption(hostile)
    canvas.axes(hostile, hostile)
    canvas.grid(np.eye(3))
    canvas.rectangle(0, 0, 3, 1, text=hostile, tip=hostile)
    canvas.line([0, 1, math.nan, 2, 3], [0, 1, 0, 2, 3], arrow=True)
    canvas.points([1, math.nan], [1, 1], hollow=True)
    drawing = svg_of(canvas)
    assert [*ElementTree.fromstring(drawing).itertext()].count(hostile) == 5
    assert "nan" not in drawing


def test_the_textbooks_table_is_in_the_text_the_json_and_the_hand_out():
    [playback] = playbacks("textbook", 1)
    lines = [" ".join(line.split()) for line in report.as_lines(playback, playback.events)]
    start = lines.index("row genotype x fitness share expected actual")
    assert lines[start + 1 : start + 8] == [
        "P0 01101 13 169 14.4% 0.58 1",
        "P1 11000 24 576 49.2% 1.97 2",
        "P2 01000 8 64 5.5% 0.22 0",
        "P3 10011 19 361 30.9% 1.23 1",
        "sum 1170 100.0% 4.00 4",
        "mean 292.5 25.0% 1.00 1",
        "maximum 576 49.2% 1.97 2",
    ]
    [mating, _] = report.as_data(playback, of_kind(playback, "mating"))["events"]
    cut = json.loads(json.dumps(mating))["steps"][1]
    assert cut["draws"] == [{"kind": "cut", "value": 4, "chosen": True}]
    page = handout(playback)
    assert cut["text"] in page and "<td>292.5</td>" in page and "<svg" in page
