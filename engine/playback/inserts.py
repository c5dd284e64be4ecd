"""An insert in a table, in words and as a figure. Several kinds of event include one."""

from dataclasses import dataclass

from engine.compiler.structs import Ints
from engine.playback.figures import Strip
from engine.playback.scene import Scene
from engine.playback.tables import Entry
from engine.support import wording


@dataclass(eq=False, slots=True)
class Insert:
    """The outcome of inserting a genotype in a table."""

    genes: Ints
    before: Entry | None
    """The row that took the copies, or None if a new one was made."""
    after: Entry
    merging: bool

    @property
    def is_near(self) -> bool:
        """Whether it joined a row of another genotype, within the radius."""
        return self.before is not None and self.before.genes.tobytes() != self.genes.tobytes()

    @property
    def outcome(self) -> str:
        if self.before is None:
            return f"new row {self.after.label}"
        return f"{self.after.label} ×{self.after.copies}"

    @property
    def line(self) -> str:
        return "new row" if self.before is None else "same row"

    def sentence(self, scene: Scene) -> str:
        before, after = self.before, self.after
        if before is None:
            if not self.merging:
                return f"It becomes row {after.label}."
            return (
                f"No row there has its genotype, so it starts row {after.label} with "
                f"{wording.copies(after.copies)}."
            )
        growth = f"go from {before.copies} to {after.copies}"
        if not self.is_near:
            return f"Row {after.label} has its genotype already, so that row's copies {growth}."
        fate = "keeps its own" if after.equals(before) else "takes the fitter"
        return (
            f"It lies within the radius {scene.setup['population.radius']:g} of row {after.label}, "
            f"whose copies {growth}. The row {fate} genotype."
        )

    def group(self, scene: Scene, table: str) -> tuple[str, list[Strip]]:
        before, after = self.before, self.after
        if before is None:
            return table, [scene.strip(after, "inserted: a new row")]
        remark = "near enough: same row" if self.is_near else "found: same row"
        counts = wording.change(before.copies, after.copies)
        return table, [scene.strip(after, remark, copies=counts)]
