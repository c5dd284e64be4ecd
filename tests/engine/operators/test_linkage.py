from functools import cache

import numpy as np
import pytest

import engine
from engine.operators.linkage.drawing import clearest_groups, genes_of, linkage_canvas
from engine.operators.linkage.pyramid import Probing, parts_of
from engine.playback import Playback
from engine.support.errors import InputError

TRAPS = {"name": "shuffled-trap", "blocks": 14, "block_size": 5}
EAGER = {"breeding": {"name": "linkage-learning", "wait": 0}, "stop": {}, "seed": 1}


def simulated(problem, generations, /, **tables):
    simulation = engine.Simulation(engine.load({"problem": problem, **EAGER}, tables))
    simulation.step(generations)
    return simulation


def learnt(simulation):
    return parts_of(simulation.checkpoint().memory)


@cache
def on_traps():
    return simulated(TRAPS, 400)


def hidden_blocks():
    return sorted(map(sorted, on_traps().setup.problem.data[0].tolist()))


def test_the_probes_link_each_bit_and_only_within_its_block():
    parts, encoding = learnt(on_traps()), on_traps().setup.problem.encoding
    links = encoding.unpack(parts["links"].view(np.int64).reshape(encoding.length, -1))
    assert parts["probing"][0] == Probing.FINISHED
    for block in hidden_blocks():
        for gene in block:
            assert {gene} < set(np.flatnonzero(links[gene])) <= set(block)


def test_the_groups_that_are_drawn_are_the_hidden_blocks():
    tree = learnt(on_traps())["first_tree"].reshape(4, -1)
    assert sorted(genes_of(tree, group) for group in clearest_groups(tree)) == hidden_blocks()
    tips = [shape.tip for shape in linkage_canvas(tree).shapes if getattr(shape, "tip", "")]
    assert len(tips) == len(hidden_blocks())


def test_the_probes_give_up_where_many_bits_interact():
    simulation = simulated({"name": "nk", "length": 40, "k": 10}, 80)
    assert learnt(simulation)["probing"][0] == Probing.GIVEN_UP


@pytest.mark.parametrize("seed", range(3))
def test_the_default_solves_shuffled_traps_and_mating_alone_does_not(seed):
    problem, stop = {**TRAPS, "blocks": 24, "instance": seed}, {"evaluations": 30_000}
    setup = engine.load({"problem": problem, "seed": seed, "stop": stop})
    assert engine.run(setup).summary["gap"] == 0
    assert engine.run(setup.changed({"breeding.name": "mating"})).summary["gap"] > 0


def test_until_mating_stalls_the_run_is_a_plain_genetic_algorithm():
    setup = engine.load({"problem": {"name": "onemax"}, "seed": 1})
    default, plain = engine.run(setup), engine.run(setup.changed({"breeding.name": "mating"}))
    assert default.final.state.population == plain.final.state.population


@pytest.mark.parametrize(
    "tables",
    [
        {"mutation": {"name": "one-bit"}},
        {"crossover": {"name": "uniform"}},
        *({"breeding": {part: False}} for part in ("flips", "groups", "probes")),
    ],
    ids=str,
)
def test_each_part_can_be_swapped_or_turned_off(tables):
    usual, changed = simulated(TRAPS, 80), simulated(TRAPS, 80, **tables)
    assert changed.setup["breeding.name"] == "linkage-learning"
    assert changed.checkpoint().population != usual.checkpoint().population


@pytest.mark.parametrize(
    "problem",
    [
        {"name": "onemax", "length": 1025},
        {"name": "knapsack"},
        {"name": "knapsack", "items": "multidimensional", "size": 10},
        {"name": "two-objective-knapsack"},
        {"name": "formula", "expression": "x", "constraints": "x <= 1", "encoding": "binary"},
    ],
    ids=str,
)
def test_the_default_only_mates_where_linkage_learning_does_not_pay(problem):
    assert engine.load({"problem": problem})["breeding.name"] == "mating"


def test_with_noise_it_only_mates():
    def best(**settings):
        return engine.maximize(
            lambda genes, rng: genes.sum() + rng.normal(), engine.Bits(20), noisy=True,
            generations=8, seed=1, settings=settings,
        ).best_fitness  # fmt: skip

    assert best(breeding=EAGER["breeding"]) == best()


def test_a_long_genome_is_refused():
    with pytest.raises(InputError, match="up to 1,024 genes"):
        simulated({"name": "onemax", "length": 100_000}, 0)


def test_a_file_of_format_1_keeps_its_stages_until_it_names_another_algorithm():
    setup = engine.load({"format": 1, "problem": {"name": "trap"}})
    assert (setup["breeding.name"], setup["extinction.generations"]) == ("mating", 50)
    assert setup.changed({"problem.blocks": 3})["breeding.name"] == "mating"
    assert setup.changed({"algorithm": "umda"})["breeding.name"] == "umda"


def test_a_python_fitness_gets_nearly_whole_batches_and_ask_gives_the_same():
    order, batches = np.random.default_rng(1).permutation(100).reshape(20, 5), []

    def traps(rows):
        ones = np.asarray(rows)[:, order].sum(axis=2)
        return np.where(ones == 5, 5, 4 - ones).sum(axis=1)

    def noted(rows):
        batches.append(len(rows))
        return traps(rows)

    options = {"seed": 1, "generations": 40, "settings": {"breeding.wait": 0}}
    result = engine.maximize(noted, engine.Bits(100), batch=True, **options)
    assert len(batches) > 60 and np.mean(batches) > 36 and max(batches) == 48
    search = engine.Search(engine.Bits(100), "max", **options)
    while len(candidates := search.ask()):
        search.tell(traps(candidates))
    assert search.result.final.state.population == result.final.state.population


@pytest.mark.parametrize(
    ("problem", "tables"),
    [
        (TRAPS, {}),
        (TRAPS, {"islands": {"count": 2}, "population": {"size": 12}}),
        (TRAPS, {"population": {"size": 3, "kind": "simple"}}),
        ({"name": "onemax", "length": 1}, {}),
        ({"name": "onemax", "length": 2}, {}),
        ({"name": "knapsack"}, {"population": {"size": 12}}),
        ({"name": "knapsack", "constraint": "reject"}, {"population": {"size": 12}}),
        (
            {"name": "formula", "expression": "x + y", "constraints": "x^2 + y^2 <= 9"},
            {"problem": {"encoding": "binary"}, "population": {"size": 12}},
        ),
    ],
    ids=str,
)
def test_a_run_with_climbers_resumes_exactly_and_its_scores_are_true(problem, tables):
    whole, part = simulated(problem, 90, **tables), simulated(problem, 45, **tables)
    resumed = engine.Simulation(part.setup, part.checkpoint())
    for _ in range(45):
        playback = Playback(resumed.trace())
        for event in playback.events if playback.generation % 9 == 0 else ():
            if event.stage == "mixing":
                assert all(step.text for step in playback.inner_steps.of(event))
    assert resumed.checkpoint() == whole.checkpoint()
    now = whole.snapshot()
    texts = [now.problem.encoding.text(genes) for genes in now.genes]
    population = {"kind": "simple", "size": len(texts), "first": texts}
    again = engine.Simulation(whole.setup.changed({"population": population, "islands.count": 1}))
    assert again.snapshot().fitness.tolist() == now.fitness.tolist()


def test_step_through_accounts_for_every_evaluation_and_shows_each_trial():
    simulation, kinds = simulated(TRAPS, 0, population={"size": 12}), set()
    problem = simulation.setup.problem

    def fitness(genes):
        ones = problem.encoding.unpack(genes)[problem.data[0]].sum(axis=1)
        return np.where(ones == 5, 5, 4 - ones).sum()

    for _ in range(90):
        before = simulation.summary["evaluations"]
        playback = Playback(simulation.trace())
        mixing = [event for event in playback.events if event.stage == "mixing"]
        paid = sum(event.facts().get("evaluations", 0) for event in mixing)
        paid += sum(event.kind == "evaluation" for event in playback.events)
        assert paid == simulation.summary["evaluations"] - before
        assert not any("Local search" in event.text for event in playback.events)
        for event in mixing:
            kinds.add(event.kind)
            for step in playback.inner_steps.of(event):
                strips = [strip for group in step.figure.groups for strip in group.strips]
                assert all(int(s.fitness) == fitness(s.genes) for s in strips if s.fitness)
    assert {"climbers", "flips", "probes", "tree", "groups", "hand-over"} <= kinds


def test_a_saved_run_keeps_what_was_learnt(tmp_path):
    document = {"problem": TRAPS, **EAGER}
    engine.run(engine.load(document, {"stop.generations": 60})).save(tmp_path / "run.muga")
    resumed = engine.run(engine.load(tmp_path / "run.muga", {"stop.generations": 120}))
    assert resumed.final.state == simulated(TRAPS, 120).checkpoint()
