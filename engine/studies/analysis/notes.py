"""Sentences that a reader must see beside a study's design or its results."""

import re

from engine.studies.analysis.inference import fewest_decisive_runs
from engine.studies.analysis.success import is_lucky_draw
from engine.studies.design.pairs import pairs_of
from engine.studies.design.study import Experiment, Study
from engine.studies.storage.records import beaten_optimum
from engine.studies.storage.results import Results
from engine.support.gil import sharing_gil
from engine.support.wording import count, listing

_OLD_NOISE = (
    "The fitness is noisy, and an earlier version of MuGA kept each run's luckiest evaluation as "
    "its best. Success and best fitness are therefore not judged. Run the study again in a new "
    "folder."
)
_UNDECLARED_NOISE = (
    "Success and best fitness are not judged, because the fitness is noisy and the problem does "
    "not say so. Mend that, and run the study again in a new folder."
)


def design_notes(study: Study) -> list[str]:
    """Returns notes on what is known to be wrong before any run is made."""
    return [*study.notes] + [
        f"{experiment.name}: {note}" if experiment.name else note
        for experiment in study.experiments
        for note in _on_the_design(experiment, study.runs)
    ]


def result_notes(results: Results, experiment: Experiment) -> list[str]:
    """Returns the notes on an experiment's design, then those on its problems and runs."""
    notes = [*results.study.notes, *_on_the_design(experiment, results.study.runs)]
    for cell in sharing_gil(experiment.cells):
        problem = cell.setup.problem
        found = list(problem.notes)
        if (optimum := beaten_optimum(problem, results.finished(cell).values())) is not None:
            found.append(
                f"A run did better than the stated optimum of {optimum:.10g}, so that optimum is "
                "wrong and is not used as the target. Runs that stopped on reaching it were cut "
                "short. Correct the optimum or the goal, and run the study again."
            )
        if is_lucky_draw(results, cell, "best_fitness"):
            found.append(_OLD_NOISE if problem.noisy else _UNDECLARED_NOISE)
        notes += (f"{cell.problem}: {note}" for note in found)
    for name in experiment.problems:
        notes += (f"{name}: {note}" for note in _of_the_runs(results, experiment, name))
    return list(dict.fromkeys(notes))


def _of_the_runs(results: Results, experiment: Experiment, problem: str) -> list[str]:
    """Returns the runs' notes. If several differ only in their numbers, the first is an example."""
    places: dict[str, str] = {}
    for cell in sharing_gil(experiment.on(problem)):
        for run, summary in results.finished(cell).items():
            for note in summary.get("notes", ()):
                # The error of one run's estimate says nothing about the study.
                if "with a standard error of" not in note:
                    places.setdefault(note, f"Run {run} of {experiment.label(cell)}")
    kinds: dict[str, list[str]] = {}
    for note in sharing_gil(places):
        kinds.setdefault(re.sub(r"-?\d[\d.,e+-]*", "", note), []).append(note)
    return [
        f"{places[first]} says, as others do: {first}" if others else first
        for first, *others in kinds.values()
    ]


def unfinished_note(results: Results) -> str:
    if not results.missing:
        return ""
    return (
        f"This study is not finished: {results.missing:,} of its {results.study.total_runs:,} "
        "runs have not been made."
    )


def _on_the_design(experiment: Experiment, runs: int) -> list[str]:
    pairs, notes = pairs_of(experiment), []
    if pairs and experiment.tests and runs < (needed := fewest_decisive_runs(len(pairs))):
        notes.append(
            f"{count(runs, 'run')} of each setup cannot decide {count(len(pairs), 'pair')} of "
            f"setups, however large the differences are. {needed} runs can, where one setup wins "
            "every time. Smaller differences need more runs."
        )
    identical: dict[tuple[str, str], dict[str, None]] = {}
    for pair in sharing_gil(pairs):
        if not pair.differences:
            place = f"{pair.first.problem} at {pair.at}" if pair.at else pair.first.problem
            identical.setdefault(pair.labels, {})[place] = None
    return notes + [
        f"The setups {first} and {second} are identical on {listing(places)}."
        for (first, second), places in identical.items()
    ]
