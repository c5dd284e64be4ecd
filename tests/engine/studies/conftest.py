import pytest

import engine


@pytest.fixture
def small():
    """`small(**changes)` is the content of a study file that runs in a moment."""

    def document(**changes):
        return {
            "runs": 8,
            "setup": {"population": {"size": 16}, "stop": {"generations": 30}},
            "problems": {"onemax": {"length": 24}},
            "algorithms": {"sga": {"base": "sga-royal-road"}, "mga": {"base": "mga-royal-road"}},
            **changes,
        }

    return document


@pytest.fixture
def results_of(small):
    return lambda **changes: engine.run_study(engine.load_study(small(**changes)))


@pytest.fixture
def outcomes():
    """All that results hold, but for the time that each run took."""

    def of(results):
        return [
            (
                {run: {**summary, "seconds": 0} for run, summary in results.ended(cell).items()},
                [table.tobytes() for _, table in results.curves(cell)],
            )
            for cell in results.study.cells
        ]

    return of
