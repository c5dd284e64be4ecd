import numpy as np

import engine
from engine.core.draws import Draw
from engine.playback import Playback
from tests.setups import small

PLAIN = small(
    {"name": "onemax", "length": 70},
    population={"kind": "simple", "size": 4, "offspring": 4},
    selection={"name": "roulette"},
    crossover={"name": "n-point", "probability": 0.5},
    mutation={"name": "bit-flip", "probability": 0.2},
)


def events_with(*choices):
    simulation = engine.Simulation(engine.load(PLAIN))
    simulation.core.trace.choices = np.array(choices, float).reshape(-1, 3)
    return Playback(simulation.trace()).events


def test_a_stated_choice_takes_the_place_of_a_draw():
    events = events_with(
        (Draw.SPIN, 0, 0.0), (Draw.SPIN, 1, 0.999), (Draw.CROSSING, 0, 1), (Draw.CUT, 0, 66),
        (Draw.CROSSING, 1, 0),
        *((Draw.NEXT_GENE, *each) for each in enumerate([70, 3, 69, 70, 70, 70])),
    )  # fmt: skip
    first, second = (event for event in events if event.kind == "mating")
    assert [parent.sources[0].row for parent in first.parents] == [0, 3]
    assert (first.cuts, second.crossed) == ([66], False)
    assert [(each.after.row, each.positions) for each in events if each.kind == "mutation"] == [
        (1, [3, 69])
    ]


def test_a_choice_out_of_range_is_passed_over():
    chosen = events_with((Draw.SPIN, 0, 1.0), (Draw.CUT, 0, 70), (Draw.NEXT_GENE, 0, -1))
    assert [event.text for event in chosen] == [event.text for event in events_with()]
