"""Describes a failure of a user's code by the lines of that code."""

import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from engine.plugins.source import Source
from engine.support.errors import InputError, RunError

_ENGINE = str(Path(__file__).parents[1])
_SHOWN_CHARACTERS = 400
HINT = "hint"
"""The label under which a failure's likely cause stands among its genomes."""


@dataclass(frozen=True)
class Failure:
    summary: str
    """One sentence that names the component and what it did wrong."""
    source: Source
    line: int
    """The deepest line of `source` that was running, or else where the function begins."""
    genomes: Mapping[str, str] = field(default_factory=dict)
    """The function's arguments and result as text, each under a label."""
    traceback: str = ""
    """The traceback without the engine's frames.

    It is empty unless the code raised an exception.
    """

    @property
    def raised(self) -> bool:
        return bool(self.traceback)

    @property
    def hint(self) -> str:
        return self.genomes.get(HINT, "")

    @property
    def values(self) -> dict[str, str]:
        """The genomes without the hint."""
        return {label: text for label, text in self.genomes.items() if label != HINT}

    @classmethod
    def caught(
        cls,
        who: str,
        error: BaseException,
        source: Source,
        line: int = 1,
        genomes: Mapping[str, str] | None = None,
    ) -> "Failure":
        report = traceback.TracebackException.from_exception(error)
        frames = []
        for frame in report.stack:
            if frame.filename == source.filename and frame.lineno:
                line = frame.lineno  # the file may have been edited since, so quote our own copy
                frames.append((frame.filename, line, frame.name, source.line(line).strip()))
            elif not frame.filename.startswith(_ENGINE):
                frames.append((frame.filename, frame.lineno or 0, frame.name, frame.line or ""))
        report.stack = traceback.StackSummary.from_list(frames)
        cause = str(error).strip()
        if isinstance(error, SyntaxError) and error.filename == source.filename:
            line, cause = error.lineno or line, error.msg
        if not isinstance(error, InputError | RunError):
            cause = f"{type(error).__name__}: {cause}".removesuffix(": ")
        summary = f"{who}: {cause.splitlines()[0][:_SHOWN_CHARACTERS]}"
        return cls(
            summary, source, line, genomes or {}, "".join(report.format(chain=False)).rstrip()
        )

    def describe(self, with_traceback: bool = True) -> str:
        lines = [self.summary, f"  {self.source.filename}, line {self.line}"]
        if quoted := self.source.line(self.line).strip():
            lines.append(f"    {quoted}")
        for label, text in self.genomes.items():
            more = " ..." if len(text) > _SHOWN_CHARACTERS else ""
            lines.append(f"  {label}: {text[:_SHOWN_CHARACTERS]}{more}")
        if with_traceback and self.traceback:
            lines.append(self.traceback)
        return "\n".join(lines)


class PluginError(RunError):
    """A plug-in raised an exception or returned something unusable."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure

    def __str__(self) -> str:
        return self.failure.describe()


class LoadError(InputError):
    """A plug-in file could not be run to its end."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.describe(with_traceback=False))
        self.failure = failure

    def __reduce__(self) -> tuple[object, ...]:
        return LoadError, (self.failure,)


class PluginWarning(UserWarning):
    """The code that will run is not the code that the user may expect."""


class Unusable(Exception):
    """A function's result cannot be used. The message goes after "it returned"."""
