import engine
from engine.playback import Playback
from tests.setups import small

PLAIN = small(
    {"name": "onemax", "length": 70},
    population={"kind": "simple", "size": 4, "offspring": 4},
    selection={"name": "roulette"},
    crossover={"name": "n-point", "probability": 0.5},
    mutation={"name": "bit-flip", "probability": 0.2},
)


def events_with(**choices):
    setup = engine.load({**PLAIN, "choices": [{"generation": 1, **choices}]})
    return Playback(engine.Simulation(setup).trace()).events


def test_a_stated_choice_takes_the_place_of_a_draw():
    events = events_with(
        spin=[0.0, 0.999],
        crossing=[True, False],
        cut=[66],
        next_gene=["none", 3, 69, "none", "none", "none"],
    )
    first, second = (event for event in events if event.kind == "mating")
    assert [parent.sources[0].row for parent in first.parents] == [0, 3]
    assert (first.cuts, second.crossed) == ([66], False)
    assert [(each.after.row, each.positions) for each in events if each.kind == "mutation"] == [
        (1, [3, 69])
    ]


def test_an_optional_choice_out_of_range_is_passed_over():
    chosen = events_with(optional=True, spin=["P4"], cut=[70], next_gene=[-1])
    assert [event.text for event in chosen] == [event.text for event in events_with()]
