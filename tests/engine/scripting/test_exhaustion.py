"""By default no genotype is paid for twice, and a run ends when it has tried them all."""

import pytest

import engine


def calls_of(space, **options):
    calls = []
    result = engine.minimize(lambda x: calls.append(repr(x)) or 1, space, seed=1, **options)
    return calls, result.summary


@pytest.mark.parametrize(
    ("space", "count"),
    [
        (engine.Bits(7), 128),
        (engine.Integers(2, 0, 9), 100),
        (engine.Integers(3, [-1, 5, 0], [1, 5, 1]), 6),
        (engine.Permutation(5), 120),
        (engine.Variables(n=engine.Integer(1, 20), k=engine.Choice("a", "b", None)), 60),
    ],
)
def test_a_small_space_is_tried_once_and_in_full(space, count):
    calls, summary = calls_of(space)
    assert space.genotype_count == len(calls) == len(set(calls)) == count
    assert (summary["evaluations"], summary["stop_reason"]) == (count, "exhausted")


@pytest.mark.parametrize(
    "options",
    [{"noisy": True}, {"algorithm": "sga"}, {"settings": {"evaluation.reuse": "parents"}}],
)
def test_a_run_that_repeats_genotypes_never_claims_to_have_tried_all(options):
    calls, summary = calls_of(engine.Bits(4), evaluations=200, **options)
    assert (len(calls), summary["stop_reason"]) == (200, "evaluations")


def test_a_limit_of_generations_is_run_to_its_end():
    calls, summary = calls_of(engine.Bits(4), generations=30)
    assert (len(calls), summary["stop_reason"]) == (16, "generations")


def test_a_search_that_is_saved_at_every_step_asks_for_each_genotype_once(tmp_path):
    search, asked = engine.Search(engine.Integers(2, 0, 3), "min", seed=1, batch_size=4), []
    while len(candidates := search.ask()):
        search.save(tmp_path / "lab.muga")
        search = engine.Search.open(tmp_path / "lab.muga")
        search.tell(candidates.sum(axis=1))
        asked += map(tuple, candidates.tolist())
    assert len(asked) == len(set(asked)) == 16 and search.stop_reason == "exhausted"
