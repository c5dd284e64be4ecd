import io
import pickle
import sys
import time
from functools import partial

import numpy as np
import pytest

import engine
from engine.plugins.loading import plugins
from engine.scripting import optimising
from engine.timeline.saved import recovery

SPACE = engine.Reals(3, -5, 5)


def sphere(genes, centre=0.0, name=None, weights=(1, 1, 1)):  # a built-in problem has this name
    return ((genes - centre) ** 2 * weights).sum()


class Model:
    def loss(self, x):
        return sphere(x)

    __call__ = loss


class Costly:
    """Counts its calls, and fails at one of them."""

    def __init__(self, fail_at=0, error=RuntimeError):
        self.calls, self.fail_at, self.error = [], fail_at, error

    def __call__(self, genes):
        self.calls.append(genes.tolist())
        if len(self.calls) == self.fail_at:
            raise self.error()
        return sphere(genes)


@pytest.mark.parametrize(
    "f",
    [
        sphere,
        lambda x: x @ x,
        partial(sphere, centre=np.ones(3)),
        Model().loss,
        Model(),
        np.sum,
        max,
    ],
    ids=["def", "lambda", "partial", "method", "object", "numpy", "built-in"],
)
def test_any_callable_gives_genes_that_recompute(f):
    before = plugins()
    result = engine.minimize(f, SPACE, evaluations=500, seed=1)
    assert f(result.best) == result.best_fitness < f(np.array([0.5, 0.5, -0.5]))
    assert [f(genes) for genes in result.population] == result.final.fitness.tolist()
    assert result.summary["evaluations"] == 500 and plugins() == before


def test_a_function_from_a_prompt_has_no_source():
    assert engine.maximize(eval("lambda x: -x @ x"), SPACE, evaluations=60).best_fitness < 0
    with pytest.raises(engine.PluginError, match="returned None"):
        engine.maximize(eval("lambda x: None"), SPACE)


def test_two_lambdas_never_mix():
    first, second = (
        engine.minimize(lambda x, c=c: sphere(x, c), SPACE, generations=20, seed=1) for c in (2, -2)
    )
    longer = engine.run(first.past.setup.changed({"stop.generations": 30}))
    assert (longer.best > 1.5).all() and (second.best < -1.5).all()


def test_bits_come_unpacked_and_the_first_manual_still_reads_them():
    result = engine.maximize(np.sum, engine.Bits(70), evaluations=200, seed=1)
    final, encoding = result.final, result.final.problem.encoding
    assert final.genes.shape == (48, 70) and final.genes.sum(axis=1).tolist() == [*final.fitness]
    assert encoding.text(final.genes[0]) == "".join(map(str, final.genes[0]))
    assert np.array_equal(encoding.unpack(final.genes), final.genes)
    assert np.array_equal(pickle.loads(pickle.dumps(result)).best, result.best)


def test_variables_come_as_dicts():
    space = engine.Variables(depth=engine.Integer(1, 20), kind=engine.Choice("a", "b"))
    start = {"depth": 7, "kind": "b"}
    result = engine.minimize(lambda v: float(v != start), space, first=start, evaluations=1)
    assert result.best == start and result.population == [start]
    assert "depth=7, kind='b'" in repr(result)


@pytest.mark.parametrize("budget", [1, 7, 49])
def test_a_tiny_budget_gives_the_best_of_exactly_that_many_calls(budget):
    f = Costly()
    result = engine.minimize(f, SPACE, evaluations=budget)
    assert len(f.calls) == budget and result.best_fitness == min(map(sphere, np.array(f.calls)))


def test_without_a_seed_runs_differ_and_each_can_be_repeated():
    one, other = (engine.minimize(sphere, SPACE, evaluations=60) for _ in range(2))
    again = engine.minimize(sphere, SPACE, evaluations=60, seed=one.summary["seed"])
    assert other.best_fitness != one.best_fitness == again.best_fitness


def test_the_keywords_reach_the_run():
    result = engine.minimize(
        lambda rows: (rows**2).sum(axis=1), SPACE, batch=True, target=0, first=np.zeros((1, 3)),
        settings={"population.size": 5}, describe=lambda genes: f"{len(genes)} genes",
    )  # fmt: skip
    summary = result.summary
    assert (summary["stop_reason"], summary["evaluations"]) == ("target", 5)
    assert summary["best_phenotype"] == "3 genes"
    noisy = partial(engine.minimize, lambda x, rng: x @ x + rng.normal(), SPACE, noisy=True, seed=1)
    assert noisy(generations=2).best_fitness == noisy(generations=2).best_fitness


def test_a_decorated_function_needs_no_space():
    @engine.problem(SPACE, "min")
    def bowl(genes, centre=0.0):
        return sphere(genes, centre)

    assert (engine.minimize(bowl, generations=20, settings={"problem.centre": 3}).best > 2).all()
    with pytest.raises(engine.InputError, match=r"use engine\.minimize"):
        engine.maximize(bowl)


def test_the_callback_sees_every_generation_and_only_true_stops():
    seen = []

    def watch(now):
        assert sphere(now.best) == now.best_fitness and now.population.shape == (48, 3)
        seen.append(now.generation)
        return np.int64(now.generation) == 5 or len(seen)

    result = engine.minimize(sphere, SPACE, seed=1, on_generation=watch)
    assert seen == [1, 2, 3, 4, 5] and result.summary["stop_reason"] == "on_generation"
    assert result.best_fitness == engine.minimize(sphere, SPACE, seed=1, generations=5).best_fitness


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt])
@pytest.mark.parametrize(("fail_at", "reuse"), [(20, "parents"), (130, "parents"), (130, "all")])
def test_a_failure_loses_no_paid_value(error, fail_at, reuse):
    f, whole = Costly(fail_at, error), Costly()
    call = partial(engine.minimize, evaluations=300, seed=1, settings={"evaluation.reuse": reuse})
    with pytest.raises((engine.PluginError, KeyboardInterrupt)) as caught:
        call(f, SPACE)
    so_far, (path,) = caught.value.result, recovery.kept("interrupted")
    assert so_far.summary["evaluations"] == fail_at - 1
    assert so_far.best_fitness == min(map(sphere, np.array(f.calls[:-1])))
    assert repr(str(path)) in caught.value.__notes__[-1]
    result = call(f, SPACE, resume=path if error is RuntimeError else so_far)
    assert result.best_fitness == call(whole, SPACE).best_fitness
    assert f.calls[: fail_at - 1] + f.calls[fail_at:] == whole.calls


def test_resuming_replaces_the_budget_and_keeps_the_problem():
    earlier = engine.minimize(sphere, SPACE, generations=2, seed=1)
    result = engine.minimize(sphere, SPACE, evaluations=400, resume=earlier)
    assert (
        result.best_fitness == engine.minimize(sphere, SPACE, evaluations=400, seed=1).best_fitness
    )
    with pytest.raises(engine.InputError, match="another space"):
        engine.minimize(sphere, engine.Reals(3, 0, 1), resume=earlier)
    with pytest.raises(engine.InputError, match="goal='min'"):
        engine.maximize(sphere, SPACE, resume=earlier)


def test_a_saved_run_rewinds_without_its_function(tmp_path):
    result = engine.minimize(sphere, SPACE, generations=9, seed=1)
    result.save(tmp_path / "run.muga")
    timeline = engine.Timeline(engine.load(tmp_path / "run.muga"))
    timeline.seek(4)
    assert timeline.simulation.best_fitness == result.history["best_ever"][4]
    with pytest.raises(engine.RunError, match="resume"):
        timeline.reach(10)


@pytest.mark.parametrize(
    ("arguments", "keywords", "cause"),
    [
        ((sphere,), {}, "Give the space"),
        ((sphere, [(0, 1)]), {}, "The space must be like"),
        ((3.0, SPACE), {}, "must be a function"),
        ((sphere, SPACE), {"evaluation": 5}, "Did you mean 'evaluations'"),
        ((sphere, SPACE), {"evaluations": 0}, "stop.evaluations"),
        ((sphere, SPACE), {"first": [1, 2]}, "first: .* 2 genes, not 3"),
        ((sphere, SPACE), {"seed": 1, "settings": {"seed": 2}}, "both"),
        ((lambda x, data: 0, SPACE), {}, "data"),
        ((lambda x: x, SPACE), {}, "3 numbers instead of one"),
    ],
)
def test_a_mistake_is_named(arguments, keywords, cause):
    with pytest.raises((engine.InputError, engine.PluginError, TypeError), match=cause):
        engine.minimize(*arguments, **keywords)
    assert not recovery.kept("interrupted")


def test_a_notebook_gets_a_plot_and_a_prompt_one_line():
    space, describe = engine.Reals(500, 0, 1), lambda _: "<script>"
    result = engine.minimize(np.sum, space, generations=3, describe=describe)
    page = result._repr_html_()
    assert page.count("<polyline") == 2 and "&lt;script&gt;" in page and "<script" not in page
    assert len(repr(result)) < 200 and len(repr(result.final)) < 80


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_a_terminal_gets_a_progress_bar(monkeypatch, capsys, is_terminal):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(optimising, "_BAR_AFTER_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")

    def wait_for_bar(_now):
        while is_terminal and "evaluations, best" not in screen.getvalue():
            time.sleep(0.01)
        print("mine")

    engine.minimize(sphere, SPACE, generations=1, on_generation=wait_for_bar)
    assert bool(screen.getvalue()) == is_terminal and capsys.readouterr().out == "mine\n"


def test_a_callable_whose_name_is_no_identifier_is_taken():
    vectorised = np.vectorize(lambda x: x @ x, signature="(n)->()")
    result = engine.minimize(vectorised, engine.Reals(2, -1, 1), evaluations=1, seed=1)
    assert result.best_fitness == result.best @ result.best and "1 evaluation," in repr(result)


@pytest.mark.parametrize(
    ("function", "hint"), [(lambda n, k: n, "one argument"), (lambda s: s.n, "as a dict")]
)
def test_mistaking_how_the_genes_arrive_gets_a_hint(function, hint):
    with pytest.raises(engine.PluginError) as caught:
        engine.minimize(function, engine.Variables(n=engine.Integer(0, 9), k=engine.Real(0, 1)))
    assert hint in caught.value.failure.hint
