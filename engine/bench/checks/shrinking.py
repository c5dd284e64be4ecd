"""Makes a failing case as small and as simple as it can be while it fails in the same way."""

import re
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.bench.checks.findings import Finding
from engine.bench.sample import Sample, merged
from engine.core.encoding import Encoding
from engine.simulation.state import Rows
from engine.support.errors import RunError

_MOST_ATTEMPTS = 300
_MOST_SECONDS = 2.0
"""This much processor time ends the search, and so does five times as much waiting."""
_GROUPS = ("parents", "children")
_NUMBER = re.compile(r"-?\d[\d.,]*(e[-+]?\d+)?")

Attempt = Callable[[Sample], Finding | None]
"""A function that tries a sample, and returns the fault that it shows, if any."""


def shrunk(
    sample: Sample,
    fault: Finding,
    attempt: Attempt,
    samples_of: Callable[[int], Iterable[Sample]] | None = None,
) -> tuple[Sample, Finding]:
    """Returns the simplest failing sample that was found, and its fault.

    `samples_of(length)` gives other samples to try. Without it, the length stays as it is.
    """
    kind, left, began = kind_of(fault), _MOST_ATTEMPTS, time.thread_time()
    deadline = time.monotonic() + 5 * _MOST_SECONDS

    def shorter(present: Sample) -> Iterator[Sample]:
        for length in range(1, present.encoding.length) if samples_of else ():
            yield from _cut_to(present, length)
            if samples_of and present is given and length <= 12:
                yield from samples_of(length)

    given = sample
    for smaller in (shorter, _fewer_rows, _fewer_copies, shorter, _simpler_scores, _simpler_genes):
        candidates = smaller(sample)
        while left and time.thread_time() - began < _MOST_SECONDS and time.monotonic() < deadline:
            if (candidate := next(candidates, None)) is None:
                break
            left -= 1
            try:
                found = attempt(candidate)
            except RunError:  # a smaller case may break the plug-in in another way
                continue
            if found and kind_of(found) == kind:
                sample, fault = candidate, found
                candidates = iter(()) if smaller is shorter else smaller(sample)
    return sample, fault


def kind_of(fault: Finding) -> tuple[object, str]:
    """Faults are of one kind if their messages differ only in their numbers."""
    return fault.check, _NUMBER.sub("#", fault.message)


def _with(sample: Sample, **changes: Any) -> Sample:
    """Equal genotypes merge, and have one fitness."""
    changes |= {name: merged(changes.get(name, getattr(sample, name))) for name in _GROUPS}
    changed = replace(sample, **changes)
    return changed.scored(changed.known.score)


def _groups_of(sample: Sample) -> list[tuple[str, Rows]]:
    return [(name, getattr(sample, name)) for name in _GROUPS if len(getattr(sample, name))]


def _parts(count: int) -> Iterator[slice]:
    """All of a sequence, then its halves, its quarters, and so on down to single items."""
    size = count
    while size:
        yield from (slice(start, start + size) for start in range(0, count, size))
        size = -(-size // 2) * (size > 1)


def _cut_to(sample: Sample, length: int) -> Iterator[Sample]:
    encoding, groups = sample.encoding.resized(length), {}
    for name in _GROUPS:
        rows = getattr(sample, name)
        genes = sample.encoding.unpack(rows.genes)[:, :length]
        genes = genes.argsort().argsort() if encoding.is_ordering else genes
        groups[name] = replace(rows, genes=encoding.pack(genes))
    if all(encoding.are_valid(rows.genes).all() for rows in groups.values()):
        yield _with(sample, encoding=encoding, **groups)


def _fewer_rows(sample: Sample) -> Iterator[Sample]:
    for name, rows in _groups_of(sample):
        for part in _parts(len(rows)):
            if len(kept := np.delete(np.arange(len(rows)), part)):
                yield _with(sample, **{name: rows.take(kept)})


def _fewer_copies(sample: Sample) -> Iterator[Sample]:
    for name, rows in _groups_of(sample):
        for copies in _moved(rows.copies, np.ones_like(rows.copies), -(-rows.copies // 2)):
            yield _with(sample, **{name: replace(rows, copies=copies)})


def _simpler_scores(sample: Sample) -> Iterator[Sample]:
    scores = sample.known.score
    if not np.isnan(scores).any():
        yield from map(sample.scored, _moved(scores, 0 * scores + 0.0, np.sign(scores)))


def _simpler_genes(sample: Sample) -> Iterator[Sample]:
    encoding = sample.encoding
    for name, rows in _groups_of(sample):
        for row, genes in enumerate(encoding.unpack(rows.genes)):
            for simpler in _simpler_genotypes(encoding, genes):
                words = rows.genes.copy()
                words[row] = encoding.pack(simpler)
                yield _with(sample, **{name: replace(rows, genes=words)})


def _simpler_genotypes(encoding: Encoding, genes: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """An ordering is sorted, part by part. Other genes go towards zero, or lose their digits."""
    if encoding.is_ordering:
        for part in _parts(len(genes)):
            simpler = genes.copy()
            simpler[part] = np.sort(genes[part])
            if (simpler != genes).any():
                yield simpler
        return
    aims = (0 * genes + 0, np.sign(genes), np.trunc(genes), np.round(genes), np.round(genes, 2))
    inside = (np.clip(aim, *encoding.bounds).astype(genes.dtype) for aim in aims)
    yield from (each for each in _moved(genes, *inside) if not encoding.flaw(each))


def _moved(values: NDArray[Any], *aims: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """The values with one part replaced by that of an aim, where this changes anything."""
    for aim in aims:
        for part in _parts(len(values)):
            if (values[part] != aim[part]).any():
                moved = values.copy()
                moved[part] = aim[part]
                yield moved
