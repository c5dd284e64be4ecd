from itertools import pairwise

import numpy as np
import pytest

import engine
from engine.simulation.schema import Schema
from engine.timeline.breakpoints.breakpoint import Breakpoint
from engine.timeline.timeline import Timeline

GENERATIONS = 300
DRIFTING = {
    "seed": 3,
    "problem": {"name": "onemax", "length": 70},
    "population": {"kind": "simple", "size": 10},
    "selection": {"name": "tournament", "size": 3},
    "mutation": {"name": "bit-flip", "probability": 0.008},
    "replacement": {"name": "generational"},
    "extinction": {"name": "periodic", "period": 130},
    "stop": {"generations": GENERATIONS},
}
QUEENS = DRIFTING | {"problem": {"name": "n-queens", "size": 7}, "mutation": {"name": "swap"}}
SPHERE = DRIFTING | {"problem": {"name": "sphere"}, "mutation": {"name": "gaussian"}}
ACROSS_WORDS = "*" * 62 + "1011*"


def genes(now):
    return now.problem.encoding.unpack(now.genes)


def fixed(now):
    return (genes(now) == genes(now)[0]).all(axis=0)


def holds(now):
    return (genes(now)[:, 62:66] == (1, 0, 1, 1)).all(axis=1).any()


def near_zero(now):
    return (np.abs(genes(now)[:, 1]) <= 0.25).any()


def optima(now):
    return bool(now.summary["evaluations_to_optimum"]) + now.summary["optima_found"]


def rises(measure):
    return lambda old, new: np.any(measure(new) > measure(old))


CASES = [
    (SPHERE, Breakpoint("enters", schema="* -0.25..0.25 *"), rises(near_zero)),
    (SPHERE, Breakpoint("leaves", schema="* -0.25..0.25 *"), rises(lambda now: not near_zero(now))),
    (DRIFTING, Breakpoint("improves"), rises(lambda now: now.statistics["best_ever"])),
    (QUEENS, Breakpoint("improves"), rises(lambda now: now.state.champion.score[0])),
    (DRIFTING, Breakpoint("best-lost"), rises(lambda now: -now.fitness.max())),
    (QUEENS, Breakpoint("optimum"), rises(optima)),
    (DRIFTING, Breakpoint("extinction"), rises(lambda now: now.statistics["extinctions"])),
    (DRIFTING, Breakpoint("above", "mean", 55), rises(lambda now: now.fitness.mean() > 55)),
    (
        DRIFTING,
        Breakpoint("below", "genetic_diversity", 0.05),
        rises(lambda now: now.statistics["genetic_diversity"] < 0.05),
    ),
    (DRIFTING, Breakpoint("fixes"), rises(fixed)),
    (DRIFTING, Breakpoint("fixes", position=66), rises(lambda now: fixed(now)[66])),
    (QUEENS, Breakpoint("fixes"), rises(fixed)),
    (DRIFTING, Breakpoint("enters", schema=ACROSS_WORDS), rises(holds)),
    (DRIFTING, Breakpoint("leaves", schema=ACROSS_WORDS), rises(lambda now: not holds(now))),
    (QUEENS, Breakpoint("enters", schema="* 3 *"), rises(lambda now: 3 in genes(now)[:, 1])),
]


def pauses(timeline):
    found = []
    while timeline.advance():
        found += [timeline.generation] * bool(timeline.hits)
    return found


@pytest.mark.parametrize("every", [1, 7])
@pytest.mark.parametrize(("document", "breakpoint", "happens"), CASES, ids=lambda _: "")
def test_it_pauses_on_exactly_the_generations_of_a_plain_check(
    document, breakpoint, happens, every
):
    setup = engine.load(document, {"record.every": every})
    simulation = engine.Simulation(setup)
    seen = [simulation.snapshot()]
    while simulation.step():
        seen.append(simulation.snapshot())
    expected = [new.generation for old, new in pairwise(seen) if happens(old, new)]
    timeline = Timeline(setup)
    timeline.breakpoints = [breakpoint]
    assert pauses(timeline) == expected != []
    assert timeline.snapshot().state == seen[-1].state
    timeline.seek(0)
    assert pauses(timeline) == expected
    assert list(timeline.branch.segments[0].pauses) == expected


def test_seeking_passes_breakpoints_and_a_disabled_one_never_fires():
    timeline = Timeline(engine.load(DRIFTING))
    improves, struck = Breakpoint("improves", enabled=False), Breakpoint("extinction")
    timeline.breakpoints = [improves, struck]
    assert pauses(timeline) == [130, 260]
    timeline.seek(0)
    timeline.seek(200)
    assert (timeline.generation, timeline.hits) == (200, ())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"when": "improve"}, "Did you mean 'improves'"),
        ({"when": "above", "statistic": "men"}, "Did you mean 'mean'"),
        ({"when": "above", "threshold": float("nan")}, "must be a number"),
        ({"when": "fixes", "position": 70}, "0 to 69"),
        ({"when": "enters", "schema": "110"}, r"3 genes, not 70\. End it with \*"),
        ({"when": "enters", "schema": "12*"}, "must be 0 or 1"),
        ({"when": "enters", "schema": "1#*"}, "a number or"),
        ({"when": "enters"}, "0 genes"),
    ],
)
def test_a_breakpoint_that_cannot_work_is_refused(arguments, message):
    timeline = Timeline(engine.load(DRIFTING))
    with pytest.raises(engine.InputError, match=message):
        timeline.breakpoints = [Breakpoint(**arguments)]
    assert timeline.breakpoints == ()


def test_a_schema_of_reals_matches_exact_values():
    encoding = engine.Reals(3, -1, 1)
    rows = np.array([encoding.parse(text) for text in ("0.1 0.5 1", "0.1 0.25 0", "1 0.5 1")])
    assert Schema.parse("* 0.5 *", encoding).matches(rows).tolist() == [True, False, True]
    with pytest.raises(engine.InputError, match="outside"):
        Schema.parse("2 *", encoding)


def test_a_real_gene_may_be_a_range():
    encoding = engine.Reals(2, -5, 5)
    rows = encoding.pack(np.array([[-1, 2], [0.5, 2], [0.6, 2], [0, 3]], float))
    assert Schema.parse("-1..0.5 2", encoding).matches(rows).tolist() == [True, True, False, False]
    for flawed in ("2..1", "0...5", "1..", "a..b", "1..2..3", "nan..1"):
        with pytest.raises(engine.InputError, match="a range is two numbers"):
            Schema.parse(f"{flawed} *", encoding)


def test_a_schema_of_long_rows_looks_at_every_gene():
    encoding = engine.load({"problem": {"name": "sphere", "dimensions": 600}}).problem.encoding
    rows = encoding.pack(np.vstack((np.zeros(600), np.eye(600)[[0, 300, 599]])))
    assert Schema.parse("0 " * 600, encoding).matches(rows).tolist() == [True, False, False, False]
    last_is_high = Schema.parse("* " * 599 + "0.5..2", encoding)
    assert last_is_high.matches(rows).tolist() == [False, False, False, True]
