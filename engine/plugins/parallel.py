"""Evaluates a plug-in's fitness on several cores."""

import multiprocessing
import pickle
import signal
import time
from collections import deque
from collections.abc import Hashable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import lru_cache, partial
from typing import Any, Protocol

import numpy as np

from engine.compiler.kernels import Function
from engine.compiler.structs import Floats, IntMatrix, Ints
from engine.core.run import Run
from engine.plugins.code import Code
from engine.plugins.components import Plugin
from engine.plugins.file_watching import files_read, watch_files
from engine.plugins.interrupting import PATIENCE_SECONDS, Interrupted, gives_up
from engine.plugins.invocation import CallFailed
from engine.plugins.processes import ProcessPool, WorkerDied, all_cores
from engine.support.errors import RunError

_BLOCKS_PER_CORE = 4  # small blocks keep a core with slow genomes from delaying the others
_NOISY_BLOCK = 16  # a batch's noise depends on its rows, so the cores must not decide them
_GRACE_SECONDS = 1.0  # a pause waits this long for the calls that are under way
_MAX_WORKERS = 61  # each process loads the plug-in, and so takes memory
_problems: list["_Problem"] = []  # a worker process keeps its problem here

Answer = tuple[Floats, BaseException | None, set[str]]
"""The values of a block's first rows, the error that ended it, if any, and the files read."""


class _Problem(Hashable, Protocol):
    """The parts of a `PythonProblem` that are used here."""

    code: Code
    settings: Mapping[str, Any]
    batch: bool
    noisy: bool
    compiled: bool

    @property
    def builder(self) -> Function: ...

    def blank_values(self, rows: int) -> Floats: ...

    def fill(
        self, words: IntMatrix, values: Floats, places: Ints, seed: int, run: Run | None = None
    ) -> None: ...


class ParallelScorer:
    """A `Scorer` that shares the rows out, unless this process is itself one of many workers."""

    def __init__(self, problem: _Problem, run: Run, cores: int) -> None:
        self._problem, self._run = problem, run
        nested = multiprocessing.parent_process() is not None
        self._workers = 0 if nested else min(cores or all_cores(), _MAX_WORKERS)
        self._threads = ThreadPoolExecutor(max(1, self._workers), "evaluation")
        self._values: Floats | None = None
        self._under_way: dict[Future[Answer], Ints] = {}

    def __call__(self, words: IntMatrix, values: Floats, places: Ints, seed: int) -> None:
        if self._values is None or not np.shares_memory(values, self._values):  # another batch
            self._values, self._under_way = values, {}
        for block in self._under_way.values():  # these began before a pause, and still count
            places = np.setdiff1d(places, block)
        problem = self._problem
        size = -(-len(places) // max(1, _BLOCKS_PER_CORE * self._workers)) or 1
        size = _NOISY_BLOCK if problem.batch and problem.noisy else size
        blocks = [places[start : start + size] for start in range(0, len(places), size)]
        if not self._workers:
            for block in blocks:
                problem.fill(words, values, block, seed, self._run)
            return
        pool = _pool(problem)
        try:
            self._share_out(pool, deque(blocks), words, values, seed)
        except (Interrupted, KeyboardInterrupt):
            self._wait_briefly(values)
            self._dismiss(pool)  # its work may never end
            raise
        except WorkerDied:
            self._dismiss(pool)
            raise RunError(
                f"A process that evaluated '{problem.code.name}' ended without an answer. "
                "To see a crash of the function itself, set evaluation.cores to 1."
            ) from None

    def _dismiss(self, pool: ProcessPool) -> None:
        _pool.cache_clear()
        self._values, self._under_way = None, {}
        pool.close()

    def _share_out(
        self, pool: ProcessPool, blocks: deque[Ints], words: IntMatrix, values: Floats, seed: int
    ) -> None:
        """Each worker has one block at a time, so none starts a call after a failure or a pause."""
        began, failure = time.perf_counter(), None
        while self._under_way or (blocks and not failure):
            if gives_up(self._run, began):
                self._wait_briefly(values)
                break
            while blocks and not failure and len(self._under_way) < self._workers:
                block = blocks.popleft()
                work = partial(_score, words[block], block, seed)
                self._under_way[self._threads.submit(pool.call, work)] = block
            for job in wait(self._under_way, PATIENCE_SECONDS, FIRST_COMPLETED).done:
                rest, error = self._store(job, values)
                blocks.extend([rest] if len(rest) else [])
                failure = failure or error
            if isinstance(failure, KeyboardInterrupt):
                break
        if isinstance(failure, CallFailed):
            failure.invocation.code = self._problem.code
        if failure:
            raise failure

    def _wait_briefly(self, values: Floats) -> None:
        for job in wait(self._under_way, _GRACE_SECONDS).done:
            if not job.exception():
                self._store(job, values)

    def _store(self, job: Future[Answer], values: Floats) -> tuple[Ints, BaseException | None]:
        """Returns the rows of the job's block that it did not reach, and its error."""
        block, (found, error, files) = self._under_way.pop(job), job.result()
        files_read(self._problem).update(files)
        values[block[: len(found)]] = found
        return block[len(found) :], error


@lru_cache(maxsize=2)
def _pool(problem: _Problem) -> ProcessPool:
    """The simulations of a timeline share a pool, which ends when it leaves this cache."""
    recipe = pickle.dumps(
        (Plugin("problem", problem.builder, {}, code=problem.code), problem.settings)
    )
    return ProcessPool(partial(_begin, recipe))


def _begin(recipe: bytes) -> None:
    plugin, settings = pickle.loads(recipe)
    _problems.append(plugin.function(**settings))
    watch_files()


def _score(words: IntMatrix, places: Ints, seed: int) -> Answer:
    """Evaluate rows for a moment and return the values so far, so that a crash loses few.

    Rows keep their places, which decide their random numbers.
    """
    problem, due = _problems[0], time.perf_counter() + PATIENCE_SECONDS
    spread = np.zeros((places.max() + 1, words.shape[1]), np.int64)
    spread[places], values = words, problem.blank_values(len(spread))
    step, done = len(places) if problem.batch or problem.compiled else 1, 0
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # Ctrl+C ends this call only
        while done < len(places) and (not done or time.perf_counter() < due):
            problem.fill(spread, values, places[done : done + step], seed)
            done += step
    except (RunError, KeyboardInterrupt) as error:
        return values[places[:done]], error, files_read(problem)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    return values[places[:done]], None, files_read(problem)
