"""Whether a run may be saved over a file without losing anything."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from engine.setups.choices import Choices
from engine.simulation.state import Checkpoint
from engine.support.errors import InputError
from engine.support.files import DataFile
from engine.timeline.branches import Segment, TimelineSnapshot
from engine.timeline.saved.archive import opened, stored_batches


def continues(past: TimelineSnapshot, path: str | Path) -> bool:
    """Whether the file at `path` holds this same run, and nothing that `past` lacks.

    It reads the setups and the statistics, but no population, and it runs no plug-in.
    """
    try:
        with opened(path) as (archive, manifest):
            stored = _StoredRun(archive, manifest)
            return stored.has_only_values_of(past.last_state) and all(
                any(stored.is_within(branch["stretches"], own.segments) for own in past.branches)
                for branch in manifest["branches"]
            )
    except InputError:
        return False


class _StoredRun:
    def __init__(self, archive: zipfile.ZipFile, manifest: dict[str, Any]) -> None:
        self._archive, self._manifest = archive, manifest
        self._matches: dict[tuple[int, Segment], bool] = {}

    def is_within(self, numbers: list[int], segments: list[Segment]) -> bool:
        """Whether the stored segments with these numbers are the beginning of `segments`."""
        if len(numbers) > len(segments):
            return False
        for pair in zip(numbers, segments, strict=False):
            if pair not in self._matches:
                self._matches[pair] = self._has_setup(*pair) and self._has_course(*pair)
            if not self._matches[pair]:
                return False
        return True

    def has_only_values_of(self, state: Checkpoint) -> bool:
        """A search's latest values are in no statistics yet, and cannot be computed again."""
        if "asked" not in self._manifest or state.cache is None:
            return True
        for number in range(self._manifest["memos"]):
            for key, values in stored_batches(self._archive, f"memos/{number}").items():
                own, told = state.cache.journal.get(key), ~np.isnan(values)
                if own is None:
                    if told.any() and key[0] >= state.counters["evaluations"]:
                        return False
                elif own.shape != values.shape or (own[told] != values[told]).any():
                    return False
        return True

    def _has_setup(self, number: int, segment: Segment) -> bool:
        """Stop rules do not count, since changing them is how a run is made to go on."""
        stored, setup = self._manifest["stretches"][number]["setup"], segment.setup
        has_begun = self._array(number, "population-rows").any()
        names = setup.tables.keys() - {"stop"} if has_begun else {"problem"}
        if has_begun and Choices.of(stored.get("choices", ())) != setup.choices:
            return False
        return stored["seed"] == setup.seed and all(
            self._is_same_value(stored[name][key], value)
            for name, table in setup.tables.items()
            for key, value in table.items()
            if name in names and key in stored.get(name, ())
        )

    def _is_same_value(self, stored: Any, value: Any) -> bool:
        if isinstance(value, DataFile):
            return self._archive.read(f"files/{stored['file']}") == value.content
        return bool(stored == json.loads(json.dumps(value, default=np.generic.item)))

    def _has_course(self, number: int, segment: Segment) -> bool:
        """The stored one ends no later, and has the same statistics where both recorded them."""
        column = self._manifest["counters"].index("generation")
        generations = self._array(number, "counters")[:, column]
        if generations[0] != segment.start or generations[-1] > segment.end:
            return False
        if self._manifest["stretches"][number].get("is_partial") and not generations[-1]:
            return True  # its statistics are those of only a part of the first population
        stored = dict(zip(self._manifest["columns"], self._array(number, "history"), strict=True))
        own = dict(zip(segment.history.columns, segment.history.table, strict=True))
        _, theirs, ours = np.intersect1d(stored["generation"], own["generation"], True, True)
        return all(
            np.array_equal(stored[name][theirs], own[name][ours], equal_nan=True)
            for name in stored.keys() & own.keys()
        )

    def _array(self, number: int, name: str) -> Any:
        with self._archive.open(f"stretches/{number}/{name}.npy") as stream:
            return np.lib.format.read_array(stream, allow_pickle=False)
