"""The kinds of case. Each picks what a real run did, and names its values.

A shipped question must keep its numbers from one version to the next, or a sheet would be marked
against other questions than it has. So a kind may gain values, but must pick the same cases.
"""

from engine.teaching.exercises.kinds import (  # noqa: F401 (importing them registers them)
    breeding,
    fitness,
    fronts,
    multisets,
    niches,
    runs,
    schemata,
    selection,
    survival,
    variation,
)
