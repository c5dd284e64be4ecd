"""Evaluating a plug-in's fitness on several cores."""

import multiprocessing
import os
import pickle
import signal
import time
from collections import deque
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from engine.compiler.structs import Floats, IntMatrix, Ints
from engine.core.run import Run
from engine.plugins.components import Plugin
from engine.plugins.interrupting import PATIENCE_SECONDS, Interrupted, gives_up
from engine.plugins.processes import CONTEXT
from engine.support.errors import RunError

if TYPE_CHECKING:
    from engine.plugins.fitness import PythonProblem

_BLOCKS_PER_CORE = 4  # so that a core with slow genomes does not keep the others waiting
_NOISY_BLOCK = 16  # a batch's noise depends on its rows, so the cores must not decide them
_GRACE_SECONDS = 1.0  # how long a pause waits for the calls that are under way
_MAX_WORKERS = 61  # the most that Windows waits for
_problems: list["PythonProblem"] = []  # in a worker, the one that it serves

Answer = tuple[Floats, BaseException | None]
"""The values of a block's first rows, and the error that ended the block, if any."""


def all_cores() -> int:
    """Those that this process may use, which on a shared machine are not all that it has."""
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


class ParallelScorer:
    """A `Scorer` that shares the rows out, unless this process is itself one of many workers."""

    def __init__(self, problem: "PythonProblem", run: Run, cores: int) -> None:
        self._problem, self._run = problem, run
        nested = multiprocessing.parent_process() is not None
        self._workers = 0 if nested else min(cores or all_cores(), _MAX_WORKERS)
        self._values: Floats | None = None
        self._under_way: dict[Future[Answer], Ints] = {}

    def __call__(self, words: IntMatrix, values: Floats, places: Ints, seed: int) -> None:
        if values is not self._values:
            self._values, self._under_way = values, {}
        for block in self._under_way.values():  # begun before a pause, and still worth having
            places = np.setdiff1d(places, block)
        problem = self._problem
        size = -(-len(places) // max(1, _BLOCKS_PER_CORE * self._workers)) or 1
        size = _NOISY_BLOCK if problem.batch and problem.noisy else size
        blocks = [places[start : start + size] for start in range(0, len(places), size)]
        if not self._workers:
            for block in blocks:
                problem.fill(words, values, block, seed, self._run)
            return
        pool = _pool(problem, self._workers)
        try:
            self._share_out(pool, deque(blocks), words, values, seed)
        except (Interrupted, KeyboardInterrupt):
            self._wait_briefly(values)
            self._dismiss(pool)  # its work may never end
            raise
        except BrokenProcessPool:
            self._dismiss(pool)
            raise RunError(
                f"A process that evaluated '{problem.code.name}' ended without an answer. "
                "To see a crash of the function itself, set evaluation.cores to 1."
            ) from None

    def _dismiss(self, pool: ProcessPoolExecutor) -> None:
        _pool.cache_clear()
        self._values, self._under_way = None, {}
        for process in list((pool._processes or {}).values()):  # public from Python 3.14
            process.terminate()

    def _share_out(
        self,
        pool: ProcessPoolExecutor,
        blocks: deque[Ints],
        words: IntMatrix,
        values: Floats,
        seed: int,
    ) -> None:
        """Each worker has one block at a time, so none starts a call after a failure or a pause."""
        began, failure = time.perf_counter(), None
        while self._under_way or (blocks and not failure):
            if gives_up(self._run, began):
                self._wait_briefly(values)
                break
            while blocks and not failure and len(self._under_way) < self._workers:
                block = blocks.popleft()
                self._under_way[pool.submit(_score, words[block], block, seed)] = block
            for job in wait(self._under_way, PATIENCE_SECONDS, FIRST_COMPLETED).done:
                rest, error = self._store(job, values)
                blocks.extend([rest] if len(rest) else [])
                failure = failure or error
            if isinstance(failure, KeyboardInterrupt):
                break
        if failure:
            raise failure

    def _wait_briefly(self, values: Floats) -> None:
        for job in wait(self._under_way, _GRACE_SECONDS).done:
            if not job.exception():
                self._store(job, values)

    def _store(self, job: Future[Answer], values: Floats) -> tuple[Ints, BaseException | None]:
        """Returns the rows of the job's block that it did not reach, and its error."""
        block, (found, error) = self._under_way.pop(job), job.result()
        values[block[: len(found)]] = found
        return block[len(found) :], error


@lru_cache(maxsize=2)
def _pool(problem: "PythonProblem", workers: int) -> ProcessPoolExecutor:
    """Shared by the simulations of a timeline. Its processes end when it is forgotten."""
    recipe = pickle.dumps(
        (Plugin("problem", problem.builder, {}, code=problem.code), problem.settings)
    )
    return ProcessPoolExecutor(workers, CONTEXT, _begin, (recipe,))


def _begin(recipe: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C only ends a call that is under way
    plugin, settings = pickle.loads(recipe)
    _problems.append(plugin.function(**settings))


def _score(words: IntMatrix, places: Ints, seed: int) -> Answer:
    """Answers after a moment with the values so far, so that little is ever held only here.

    Rows keep their places, which decide their random numbers.
    """
    problem, due = _problems[0], time.perf_counter() + PATIENCE_SECONDS
    spread = np.zeros((places.max() + 1, words.shape[1]), np.int64)
    spread[places], values = words, np.full(len(spread), np.nan)
    step, done = len(places) if problem.batch or problem.compiled else 1, 0
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        while done < len(places) and (not done or time.perf_counter() < due):
            problem.fill(spread, values, places[done : done + step], seed)
            done += step
    except (RunError, KeyboardInterrupt) as error:
        return values[places[:done]], error
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    return values[places[:done]], None
