import runpy

import numpy as np
import pytest

import engine
from engine.core.canvas import Canvas
from engine.plugins.gallery import example_setup, examples

each_example = pytest.mark.parametrize("example", examples().values(), ids=lambda e: e.path.stem)
BUDGETS = {"external_program": 6, "noisy_fitness": 150}


@each_example
def test_it_runs_as_a_script_and_its_result_recomputes(example, monkeypatch, capsys):
    calls, minimize = [], engine.minimize

    def briefly(f, **options):
        options["evaluations"] = BUDGETS.get(example.path.stem, 600)
        calls.append((f, minimize(f, **options)))
        return calls[0][1]

    monkeypatch.setattr(engine, "minimize", briefly)
    names = runpy.run_path(str(example.path), run_name="__main__")
    ((f, result),) = calls
    assert str(result.best_fitness) in capsys.readouterr().out
    if result.final.problem.noisy:
        draws = [f(result.best, np.random.default_rng(seed)) for seed in range(50)]
        assert abs(np.mean(draws) - result.best_fitness) < 2 * np.std(draws)
    else:
        assert f(result.best) == result.best_fitness
    if "limits" in names:
        assert max(names["limits"](result.best)) <= 0


@each_example
def test_it_loads_as_a_plug_in_and_draws(example):
    setup = engine.load(*example_setup(engine.load_plugin(example.path)))
    now, canvas = engine.Simulation(setup.changed({"stop.evaluations": 1})).snapshot(), Canvas()
    setup.problem.draw(now.genes[0], canvas)
    assert canvas.shapes and example.summary
