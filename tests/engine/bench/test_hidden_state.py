import re
import sys

import pytest

import engine
from engine.bench import Check, Verdict, check_components
from tests.faults import write

# For each role: its decorator, its arguments, and a result that depends on `late`.
ROLES = {
    "problem": ("problem(engine.Bits(9))", "genes", "genes.sum() + late"),
    "mutation": ("mutation(engine.Bits)", "genes", "np.roll(1 - genes, late)"),
    "crossover": ("crossover(engine.Bits)", "a, b", "np.roll(a, 1 + late), np.roll(b, 1)"),
    "selection": ("selection", "fitness, count", "[late * fitness.argmax()] * count"),
    "replacement": ("replacement", "fitness", "np.argsort(-fitness)[late:]"),
    "rescaling": ("rescaling", "copies", "np.minimum(copies, 1 + late)"),
    "extinction": ("extinction", "fitness", "late"),
}


def reports_of(tmp_path, text):
    return list(check_components(engine.load_plugin(write(tmp_path, text))))


@pytest.mark.parametrize("role", ROLES)
def test_state_that_changes_results_fails_in_every_role(tmp_path, role):
    decorator, arguments, result = ROLES[role]
    (report,) = reports_of(
        tmp_path,
        f"calls = []\n@engine.{decorator}\ndef f({arguments}):\n"
        f"    calls.append(0)\n    late = int(len(calls) > 3)\n    return {result}",
    )
    assert report[Check.STATE].failed and "`calls`" in report[Check.STATE].message


def test_state_in_a_neighbour_that_another_operator_reads_fails(tmp_path):
    (tmp_path / "step_size.py").write_text("sigma = 1.0")
    reader, writer = reports_of(
        tmp_path,
        """
import step_size
@engine.mutation(engine.Reals)
def shrink(genes): return genes * step_size.sigma / 2
@engine.replacement
def watch(fitness):
    step_size.sigma *= 0.9
    return np.argsort(-fitness)
""",
    )
    assert not reader.failures
    assert [each.check for each in writer.failures] == [Check.STATE]
    assert re.search("`sigma`.*mutation 'shrink'", writer[Check.STATE].message)
    assert sys.modules.pop("step_size") is reader.component.code.function.__globals__["step_size"]


def test_a_cache_is_only_a_warning(tmp_path):
    (report,) = reports_of(
        tmp_path,
        "@engine.problem(engine.Bits(9))\n"
        "def f(genes, seen={}): return seen.setdefault(genes.tobytes(), genes.sum())",
    )
    assert not report.failures and report[Check.STATE].verdict is Verdict.WARNING


@pytest.mark.parametrize(
    ("data", "fitness", "failure", "words"),
    [
        ("0", "np.random.normal()", Check.REPEATABLE, "noisy=True"),
        ("0", "(random.random() < 1e-6)", Check.REPEATABLE, "draws from `random`"),
        ("np.random.default_rng()", "DATA.normal()", Check.REPEATABLE, "noisy=True"),
        ("np.random.rand()", "DATA", Check.LOADING, "give that a seed"),
        ("np.random.default_rng().random()", "DATA", Check.LOADING, "give that a seed"),
        ("np.random.default_rng(1).random()", "DATA", None, ""),
        ("0", "(np.random.seed(1) or np.random.rand())", None, ""),
    ],
)
def test_a_fitness_that_is_random_without_saying_so_fails(tmp_path, data, fitness, failure, words):
    (report,) = reports_of(
        tmp_path,
        f"import random\nDATA = {data}\n@engine.problem(engine.Bits(9))\n"
        f"def f(genes): return genes.sum() + {fitness}",
    )
    first = next(iter(report.failures), None)
    assert (first and first.check) == failure
    assert words in (first.message if first else "")
