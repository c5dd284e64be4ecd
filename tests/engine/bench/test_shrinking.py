import json

import pytest

import engine
from engine.bench import check_components
from engine.debugging.lines.recording import record_lines
from tests.faults import write
from tests.planted_bugs import BUGS


@pytest.mark.parametrize(
    ("source", "smallest"),
    [
        (
            """
@engine.mutation(engine.Integers)
def fails_on_a_nine(genes, rng):
    return genes + (genes == 9) if len(genes) > 2 else genes
""",
            {"genes": [0, 0, 9]},
        ),
        (
            """
@engine.selection
def fails_on_a_negative(fitness, copies, count, rng):
    assert len(fitness) < 2 or fitness.min() >= 0
    return rng.integers(len(fitness), size=count)
""",
            {"fitness": [-1, 0], "copies": [1, 1]},
        ),
        (
            """
@engine.problem(engine.Reals(4, -5, 5))
def fails_below_a_half(genes):
    return float("nan") if genes[2] < -0.5 else genes.sum()
""",
            {"genes": [-1, 0, 0, 0]},
        ),
    ],
)
def test_a_failure_is_shrunk_to_its_smallest_case_which_still_fails(tmp_path, source, smallest):
    (report,) = check_components(engine.load_plugin(write(tmp_path, source)))
    call = report.failures[0].invocation
    assert {name: sorted(call.arguments[name].tolist()) for name in smallest} == smallest
    assert call.failure and record_lines(call).doubt == ""


def test_muga_check_offers_the_lines_and_prints_them(muga, tmp_path):
    (path := tmp_path / "bugs.py").write_text(BUGS[: BUGS.index("@engine.crossover")])
    status, output, _ = muga("check", path)
    assert status == 1 and "shrunk to length 2" in output and "add --lines" in output
    output = muga("check", path, "--lines")[1]
    assert "13  genes[end] = moved" in output and "genes repeats 0; lacks 1." in output
    (component,) = json.loads(muga("check", path, "--lines", "--json")[1])["components"]
    assert any("The loop makes no turn." in line for line in component["checks"][1]["lines"])
