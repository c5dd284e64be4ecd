"""Saving a run: a ZIP archive of JSON, NumPy arrays and the problem's files."""

import json
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import engine
from engine.core.fitness_cache import FitnessCache
from engine.simulation.state import COUNTERS, Rows
from engine.simulation.statistics import COLUMNS
from engine.support.errors import InputError
from engine.support.files import DataFile, replacing
from engine.timeline.branches import (
    Segment,
    TimelineSnapshot,
    copied,
    segments_of,
    spare_bytes,
    thin_checkpoints,
)
from engine.timeline.saved.layout import (
    FORMAT,
    KIND,
    MANIFEST,
    MAX_UNPACKED_BYTES,
    ROW_TABLES,
)
from engine.timeline.saved.problems import described

SAVED_CHECKPOINT_BYTES = 32 << 20
"""The room for checkpoints other than the first and last of a segment, which are always saved."""


def save(past: TimelineSnapshot, path: str | Path, extra: Mapping[str, Any] | None = None) -> None:
    """Write a run. Whatever was at `path` stays until the new file is complete.

    `extra` holds further keys for the manifest.
    """
    branches = copied(past.branches)
    segments = segments_of(branches)
    while spare_bytes(segments) > SAVED_CHECKPOINT_BYTES:
        thin_checkpoints(segments)
    files: list[DataFile] = []
    states = [state for segment in segments for state in segment.checkpoints]
    caches = {id(state.cache.order): state.cache for state in states if state.cache}
    journals = [cache.journal for cache in caches.values()]
    manifest = {
        "kind": KIND,
        "format": FORMAT,
        "version": engine.__version__,
        "memos": len(caches),
        "journals": [journals.index(each) for each in journals],
        "counters": COUNTERS,
        "columns": COLUMNS,
        "stretches": [_described(segment, files) for segment in segments],
        "files": [file.path.as_posix() for file in files],
        "branches": [
            {"name": each.name, "stretches": [segments.index(s) for s in each.segments]}
            for each in branches
        ],
        "cursor": {"branch": past.shown, "generation": past.generation},
        "breakpoints": [asdict(each) for each in past.breakpoints],
        "problem": described(past.setup.problem),
        "inputs": past.inputs,
        **(extra or {}),
    }
    with (
        replacing(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1, default=np.generic.item))
        for number, file in enumerate(files):
            archive.writestr(f"files/{number}", file.content)
        for number, cache in enumerate(caches.values()):
            arrays = _cache_arrays(cache, with_journal=journals.index(cache.journal) == number)
            _store(archive, f"memos/{number}", arrays.items())
        for number, segment in enumerate(segments):
            _store(archive, f"stretches/{number}", _arrays(segment, list(caches)).items())
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{path}: the run is larger than the {MAX_UNPACKED_BYTES >> 30} GB that a saved "
                "run may hold. Remove some branches."
            )


def _described(segment: Segment, files: list[DataFile]) -> dict[str, Any]:
    """Adds the setup's files to `files`, and refers to them by their place there."""
    document = segment.setup.document()
    for table in segment.setup.tables:
        for key, value in document[table].items():
            if isinstance(value, DataFile):
                files += [value] * (value not in files)
                document[table][key] = {"file": files.index(value)}
    if "problem" in segment.setup.notices and segment.end == segment.stored_until:
        for need in document["plugins"]:  # its values are still those of the earlier code
            if f"problem.{segment.setup['problem.name']}" in need["components"]:
                need["sha256"] = "earlier"
    first, found = segment.checkpoints[0], segment.checkpoints[-1].unfinished
    counts = ["evaluations", "evaluations_to_optimum", "best_samples"]
    counts += ["least_violation"] * bool(found and found.least_violation < np.inf)
    unfinished = {"unfinished": {name: getattr(found, name) for name in counts}} if found else {}
    return unfinished | {
        "statistics": segment.history.columns[len(COLUMNS) :],
        "state": list(first.memory),
        "columns": list(first.population.columns),
        "is_partial": first.is_partial,
        "has_old_arithmetic": segment.has_old_arithmetic,
        "setup": document,
        "edit": segment.edit,
        "is_extinction": segment.is_extinction,
        "struck_island": segment.struck_island,
        "kept_every": segment.history.kept_every,
        "pauses": list(segment.pauses.items()),
    }


def _store(
    archive: zipfile.ZipFile, folder: str, arrays: Iterable[tuple[str, NDArray[Any]]]
) -> None:
    for name, array in arrays:
        with archive.open(f"{folder}/{name}.npy", "w", force_zip64=True) as stream:
            np.lib.format.write_array(stream, array, allow_pickle=False)


def _cache_arrays(cache: FitnessCache, with_journal: bool) -> dict[str, NDArray[Any]]:
    arrays: dict[str, NDArray[Any]] = dict(zip(("keys", "fitness"), cache.arrays(), strict=True))
    if arrays["fitness"].ndim == 2:
        # The array that is named after the violation holds any further objectives too.
        arrays["violation"] = arrays["fitness"][:, 1:].ravel()
        arrays["fitness"] = arrays["fitness"][:, 0]
    sample = cache.journal.sample
    if sample and not np.isnan(sample.fitness).all():
        arrays |= {f"sample-{name}": np.array(part) for name, part in sample._asdict().items()}
        arrays["sample-violation"] = sample.violation.ravel()
    if with_journal:
        batches = cache.journal.since(0)
        headers = [(*key, len(values)) for key, values in batches.items()]
        arrays["unfinished-batches"] = np.array(headers, np.int64).reshape(-1, 3)
        arrays["unfinished-fitness"] = np.concatenate([np.empty(0), *batches.values()])
    return arrays


def _arrays(segment: Segment, caches: list[int]) -> dict[str, NDArray[Any]]:
    states = segment.checkpoints
    places = [
        (caches.index(id(s.cache.order)), s.cache.count) if s.cache else (-1, 0) for s in states
    ]
    arrays = {
        "history": segment.history.table[: len(COLUMNS)],
        "own-history": segment.history.table[len(COLUMNS) :],
        "known": np.array(places, np.int64),
        "counters": np.array([[s.counters[name] for name in COUNTERS] for s in states], np.int64),
        "random": np.array([[state.random_state] for state in states], np.int64),
        "seconds": np.array([state.seconds for state in states], np.float64),
        "spread": np.array([state.spread for state in states], np.float64),
    }
    for number, (name, first) in enumerate(states[0].memory.items()):
        # A file may have held state that no component declares, which later generations lack.
        arrays[f"state-{number}"] = np.array([state.memory.get(name, first) for state in states])
    for table in (*ROW_TABLES, "optima"):
        arrays |= _table_arrays(table, [getattr(state, table) for state in states])
    if found := states[-1].unfinished:
        arrays |= _table_arrays("unfinished/champion", [found.champion])
        arrays |= _table_arrays("unfinished/archive", [found.front]) if found.front else {}
    return arrays


def _table_arrays(table: str, parts: list[Rows]) -> dict[str, NDArray[Any]]:
    """One table of every checkpoint, end to end."""
    rows = Rows.joined(parts)
    return {
        f"{table}-rows": np.array([len(each) for each in parts], np.int64),
        **{f"{table}-{part}": getattr(rows, part) for part in ("genes", "copies", "score")},
        **{f"{table}-column-{number}": each for number, each in enumerate(rows.columns.values())},
    }
