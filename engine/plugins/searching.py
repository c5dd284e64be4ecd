"""A user's local search, and the counted fitness that it calls."""

import math
from collections.abc import Mapping
from typing import Any

from engine.compiler.kernels import call, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import Floats, Ints
from engine.compiler.words import rarely
from engine.core.details import Detail
from engine.core.population import Population
from engine.core.run import Run
from engine.plugins.calls import Variation
from engine.plugins.errors import Unusable
from engine.plugins.invocation import Answers, Invocation
from engine.plugins.proxies import Mailbox
from engine.stages.improving import note_changes

_REMEMBERED_WORDS = 1 << 22


class _GenerationEnded(BaseException):
    """It ends the user's function when the budget is spent. `except Exception` lets it pass."""


@kernel
def _try(run: Run, _population: Population, mailbox: Mailbox) -> float:
    """Score the mailbox's genes in `run.trials`. The result is NaN if they are rejected."""
    trial, best = run.trials, mailbox.rows
    trial.support = trial.individuals = 1
    trial.copy_row(0, best, 0)
    trial.genes[0][:] = mailbox.genes[1]
    trial.touch(0)
    call(run.repair, run, trial, 0)
    score = math.nan
    if not run.rejecting or run.is_feasible(trial, 0):
        score = run.score_of(trial, 0)
    is_best = score >= best.score[1] or (math.isnan(best.score[1]) and not math.isnan(score))
    if rarely(run.trace.on):
        note_changes(run, best.genes[1], trial.genes[0])
        run.trace.detail(Detail.TRIAL, score, best.score[1], is_best)
    if is_best:
        best.copy_row(1, trial, 0)
    return score


class LocalSearch(Variation):
    """The mailbox's first row is the child, and its second the best genotype that was tried."""

    noun = "genotype"

    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        # It is compiled now, or the time would count against the user's first call.
        self._trial = hook_of(_try, self.mailbox)

    def __call__(self) -> float:
        rows, rng = self.mailbox.rows, self.run.rng
        self._answers: dict[str, list[Any]] = {"fitness": [], "neighbour": []}
        self._tried: dict[bytes, tuple[Ints, float, Floats]] = {}
        self._start = rows.genes[0].copy()
        # However many numbers the trials draw, the rest of the generation gets the same ones.
        kept, rng.state = rng.state, self.mailbox.seed ^ 1
        try:
            return super().__call__()
        except _GenerationEnded:
            return 0.0
        finally:
            rng.state = kept

    def genes(self) -> Any:
        return self.encoding.decode(self._start)

    def fitness(self) -> Any:
        return self._fitness

    def neighbour(self) -> Any:
        return self._neighbour

    def invocation(self, arrays: Mapping[str, Floats]) -> Invocation:
        made = super().invocation(arrays)
        taken = filter(self.code.takes, self._answers)
        made.arguments = {**made.arguments, **{n: Answers([*self._answers[n]]) for n in taken}}
        return made

    def _fitness(self, genes: Any) -> float:
        score = self._outcome(self._given_to("fitness", genes), again=self.run.noisy)[1]
        self._answers["fitness"].append(answer := -math.inf if math.isnan(score) else score)
        return answer

    def _neighbour(self, genes: Any) -> Any:
        spare, trace = self._spare, self.run.trace
        spare.genes[0] = self._given_to("neighbour", genes)
        is_tracing, trace.on = trace.on, False  # its step is shown with the trial, if there is one
        call(self.run.move, self.run, spare, 0)
        trace.on = is_tracing
        self._answers["neighbour"].append(self.encoding.decode(spare.genes[0]))
        return self.encoding.decode(spare.genes[0])

    def _given_to(self, name: str, genes: Any) -> Ints:
        try:
            return self.packed(genes)
        except Unusable as flaw:
            raise ValueError(f"{name} was given {flaw}") from None

    def _outcome(self, words: Ints, again: bool = False) -> tuple[Ints, float, Floats]:
        """A genotype's genes after any repair, its score and its columns. It is evaluated once."""
        run, key = self.run, words.tobytes()
        if not run.fault and (again or key not in self._tried):
            self.mailbox.genes[1] = words
            score = call(self._trial, run, run.trials)
            if len(self._tried) * len(words) > _REMEMBERED_WORDS:
                self._forget_all_but_the_best()
            self._tried[key] = run.trials.genes[0].copy(), score, run.trials.columns[0].copy()
        if run.fault:
            raise _GenerationEnded
        return self._tried[key]

    def _forget_all_but_the_best(self) -> None:
        best = self.mailbox.rows.score[1]
        self._tried = dict([each for each in self._tried.items() if each[1][1] >= best][-1:])

    def accept(self, result: Any) -> float:
        words, rows = self.packed(result), self.mailbox.rows
        if not self._tried and (words == self._start).all():
            return 0.0
        genes, score, columns = self._outcome(words)
        if math.isnan(score):  # it is rejected, so the child stays as it was
            return 0.0
        rows.genes[0], rows.score[0], rows.columns[0] = genes, score, columns
        return 1.0

    def given(self) -> dict[str, str]:
        return {"genes": self.encoding.text(self._start)}
