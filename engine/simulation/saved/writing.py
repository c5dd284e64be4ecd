"""Saving a run: a ZIP archive of JSON, NumPy arrays and the problem's files."""

import json
import zipfile
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import engine
from engine.core.errors import InputError
from engine.core.files import DataFile, replacing
from engine.core.memo import Known
from engine.simulation.branches import (
    Past,
    Stretch,
    copied,
    spare_bytes,
    stretches_of,
    thin_checkpoints,
)
from engine.simulation.saved.layout import (
    FORMAT,
    KIND,
    MANIFEST,
    MAX_UNPACKED_BYTES,
    ROW_TABLES,
)
from engine.simulation.saved.problems import described
from engine.simulation.state import COUNTERS, Checkpoint
from engine.simulation.statistics import COLUMNS

SAVED_CHECKPOINT_BYTES = 32 << 20
"""Beyond the first and last of each stretch, which are always saved."""


def save(past: Past, path: str | Path) -> None:
    """Write a run. Whatever was at `path` stays until the new file is complete."""
    branches = copied(past.branches)
    stretches = stretches_of(branches)
    while spare_bytes(stretches) > SAVED_CHECKPOINT_BYTES:
        thin_checkpoints(stretches)
    files: list[DataFile] = []
    states = [state for stretch in stretches for state in stretch.checkpoints]
    memos = {id(state.known.order): state.known for state in states if state.known}
    manifest = {
        "kind": KIND,
        "format": FORMAT,
        "version": engine.__version__,
        "memos": len(memos),
        "counters": COUNTERS,
        "columns": COLUMNS,
        "stretches": [_described(stretch, files) for stretch in stretches],
        "files": [file.path.as_posix() for file in files],
        "branches": [
            {"name": each.name, "stretches": [stretches.index(s) for s in each.stretches]}
            for each in branches
        ],
        "cursor": {"branch": past.shown, "generation": past.generation},
        "breakpoints": [asdict(each) for each in past.breakpoints],
        "problem": described(past.setup.problem),
        "inputs": past.inputs,
    }
    with (
        replacing(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1, default=np.generic.item))
        for number, file in enumerate(files):
            archive.writestr(f"files/{number}", file.content)
        for number, known in enumerate(memos.values()):
            _store(archive, f"memos/{number}", _memo_arrays(known, past.last_state).items())
        for number, stretch in enumerate(stretches):
            _store(archive, f"stretches/{number}", _arrays(stretch, list(memos)).items())
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{path}: the run is larger than the {MAX_UNPACKED_BYTES >> 30} GB that a saved "
                "run may hold. Remove some branches."
            )


def _described(stretch: Stretch, files: list[DataFile]) -> dict[str, Any]:
    """Adds the setup's files to `files`, and refers to them by their place there."""
    document = stretch.setup.document()
    for table in stretch.setup.tables:
        for key, value in document[table].items():
            if isinstance(value, DataFile):
                files += [value] * (value not in files)
                document[table][key] = {"file": files.index(value)}
    if "problem" in stretch.setup.notices and stretch.end == stretch.stored_until:
        for need in document["plugins"]:  # its values are still those of the earlier code
            if f"problem.{stretch.setup['problem.name']}" in need["components"]:
                need["sha256"] = "earlier"
    return {
        "setup": document,
        "edit": stretch.edit,
        "kept_every": stretch.history.kept_every,
        "pauses": list(stretch.pauses.items()),
    }


def _store(
    archive: zipfile.ZipFile, folder: str, arrays: Iterable[tuple[str, NDArray[Any]]]
) -> None:
    for name, array in arrays:
        with archive.open(f"{folder}/{name}.npy", "w", force_zip64=True) as stream:
            np.lib.format.write_array(stream, array, allow_pickle=False)


def _memo_arrays(known: Known, last: Checkpoint) -> dict[str, NDArray[Any]]:
    arrays: dict[str, NDArray[Any]] = dict(zip(("keys", "fitness"), known.arrays(), strict=True))
    sample = known.journal.sample
    if sample and not np.isnan(sample.fitness).all():
        arrays |= {f"sample-{name}": np.array(part) for name, part in sample._asdict().items()}
    if last.known and last.known.order is known.order:
        batches = last.known.journal.since(last.counters["evaluations"])
        headers = [(*key, len(values)) for key, values in batches.items()]
        arrays["unfinished-batches"] = np.array(headers, np.int64).reshape(-1, 3)
        arrays["unfinished-fitness"] = np.concatenate([np.empty(0), *batches.values()])
    return arrays


def _arrays(stretch: Stretch, memos: list[int]) -> dict[str, NDArray[Any]]:
    states = stretch.checkpoints
    known = [
        (memos.index(id(s.known.order)), s.known.count) if s.known else (-1, 0) for s in states
    ]
    arrays = {
        "history": stretch.history.table,
        "known": np.array(known, np.int64),
        "counters": np.array([[s.counters[name] for name in COUNTERS] for s in states], np.int64),
        "random": np.array([[state.random_state] for state in states], np.int64),
        "memory": np.array([state.memory for state in states], np.float64),
        "seconds": np.array([state.seconds for state in states], np.float64),
    }
    for table in ROW_TABLES:
        tables = [getattr(state, table) for state in states]
        arrays[f"{table}-rows"] = np.array([len(rows) for rows in tables], np.int64)
        for part in ("genes", "copies", "score"):
            arrays[f"{table}-{part}"] = np.concatenate([getattr(rows, part) for rows in tables])
    return arrays
