"""A generation as one HTML page that needs no other file."""

import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

import resources
from engine.charts.canvas_svg import svg_of
from engine.core.canvas import Canvas
from engine.core.encoding import Encoding
from engine.playback.event import Phase
from engine.playback.figures import Donor, Figure, Ruler, Strip
from engine.playback.player import Playback
from engine.playback.report import with_steps
from engine.playback.stages import code_of, presentation_of
from engine.playback.tables import Entry, index_ranges
from engine.support.files import replacing
from engine.support.outputs import opening_text

MAX_LISTED = 300
"""The most events of a stage, and rows of a table, that are printed."""
MAX_GENES = 128
MAX_EXPLAINED = 40
"""The events of a stage whose inner steps are printed, and the steps printed for each."""
MAX_PICTURES = 40
"""The steps of a stage that have their picture."""
_MAX_BOXED_BITS = 24
_MAX_GENE_WIDTH = 7
_MEASURED_ROWS = 8
_BAR_HEIGHT = 120
_MAX_BAR_SHAPES = 12
_MAX_RULER = 40
_MAX_PHASES = 24


def is_handout(path: Path) -> bool:
    return bool(
        re.search(r"<title>Generation \d+ of .*, event by event</title>", opening_text(path))
    )


def write_handout(playback: Playback, path: str | Path) -> None:
    page = handout(playback)
    with replacing(path) as draft:
        draft.write_text(page, "utf-8")


def handout(playback: Playback) -> str:
    import jinja2

    scene, phases = playback.scene, playback.phases

    def table(title: str, entries: list[Entry], phase: Phase) -> tuple[str, list[Strip], int]:
        shown = zip(entries[:MAX_LISTED], index_ranges(entries[:MAX_LISTED]), strict=True)
        counted = bool(entries) and scene.counts_copies(entries[0].place)
        strips = [playback.strip(entry, phase, remark=span * counted) for entry, span in shown]
        return title, strips, len(entries) - len(strips)

    def tables(phase: Phase) -> list[tuple[str, list[Strip], int]]:
        """The inputs as the stage found them, and the output as it left it."""
        *inputs, output = presentation_of(phase).panels
        shown = [table(panel.title, phase.at_start[panel.place], phase) for panel in inputs]
        return [*shown, table(output.title, phase.at_end[output.place], phase)]

    def explained(phase: Phase) -> dict[int, list[tuple[str, Figure | None]]]:
        """The steps of the first events and of the last, by index, with the first pictures."""
        found, pictures = {}, MAX_PICTURES
        events = phase.events[:-1][:MAX_EXPLAINED] + phase.events[-1:]
        for event, steps in with_steps(playback, events, MAX_EXPLAINED):
            pictures = max(pictures, event is events[-1])
            found[event.index] = [
                (step.text, step.figure if number < pictures else None)
                for number, step in enumerate(steps)
            ]
            pictures -= len(steps)
        return found

    # Rejection may breed for hundreds of rounds, of which the first and the last are enough.
    half = _MAX_PHASES // 2
    shown = phases if len(phases) <= _MAX_PHASES else phases[:half] + phases[-half:]
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = (resources.FOLDER / "handout.html.jinja").read_text("utf-8")
    return environment.from_string(template).render(
        generation=playback.generation,
        setup=scene.setup,
        setup_text=scene.setup.toml(Path.cwd()),
        # Jinja keeps its arguments in a reference cycle, so it gets large ones that it uses up.
        phases=iter(shown),
        products=[presentation_of(phase).product for phase in shown],
        phases_left_out=max(0, len(phases) - _MAX_PHASES),
        result=table(f"Generation {playback.generation:,}", playback.survivors, phases[0]),
        code_of=code_of,
        explained={phase: explained(phase) for phase in shown}.pop,
        picture=_picture,
        has_choice=playback.has_choice,
        max_explained=MAX_EXPLAINED,
        tables={phase: tables(phase) for phase in shown}.pop,
        pieces=lambda strip: _pieces(scene.encoding, strip),
        ruler_rows=_ruler_rows,
        boxed=_is_boxed(scene.encoding),
        gene_width=_gene_width(scene.encoding, scene.parents[:_MEASURED_ROWS]),
        genes_left_out=max(0, scene.encoding.length - MAX_GENES) * scene.encoding.is_aligned,
        max_listed=MAX_LISTED,
    )


def _picture(canvas: Canvas) -> str:
    """A few shapes with neither axes nor proportions are one bar, which needs little height."""
    is_free = not (canvas.axis_names or canvas.keeps_proportions)
    is_bar = is_free and len(canvas.shapes) <= _MAX_BAR_SHAPES
    return svg_of(canvas, height=_BAR_HEIGHT) if is_bar else svg_of(canvas)


def _gene_width(encoding: Encoding, entries: Sequence[Entry]) -> int:
    """The characters of the widest gene. Boxes of one width keep each position in one column."""
    if not (encoding.is_aligned and encoding.separator):
        return 1
    texts = (text for entry in entries for text in encoding.gene_texts(entry.genes)[:MAX_GENES])
    return min(_MAX_GENE_WIDTH, max(map(len, texts), default=1))


def _is_boxed(encoding: Encoding) -> bool:
    return bool(encoding.separator) or encoding.length <= _MAX_BOXED_BITS


def _pieces(encoding: Encoding, strip: Strip) -> list[tuple[str, str]]:
    """The style and text of each gene, or of each run of bits that look alike."""
    if not encoding.is_aligned:
        return [("", encoding.text(strip.genes))]
    genes = encoding.unpack(strip.genes)[:MAX_GENES].tolist()
    styles = np.full(len(genes), "", object)
    if strip.donors is not None:
        styles[:] = np.array([donor.name.lower() for donor in Donor])[strip.donors[:MAX_GENES]]
    if strip.changed is not None:
        styles[strip.changed[:MAX_GENES]] = "changed"
    for cut in strip.cuts:
        styles[cut : cut + 1] += " cut"
    if not _is_boxed(encoding):
        runs = groupby(zip(styles, genes, strict=True), lambda pair: pair[0])
        return [(style, "".join(str(gene) for _, gene in run)) for style, run in runs]
    return [
        (style + " one" * (encoding.genes_per_word > 1 and gene), text)
        for style, gene, text in zip(styles, genes, encoding.gene_texts(strip.genes), strict=False)
    ]


def _ruler_rows(ruler: Ruler) -> list[tuple[str, range]]:
    """Each row's label and indexes. The list is empty if there are too many to print."""
    if ruler.copies.sum() > _MAX_RULER:
        return []
    ends = np.cumsum(ruler.copies).tolist()
    return [
        (f"{ruler.letter}{row}", range(end - copies, end))
        for row, (end, copies) in enumerate(zip(ends, ruler.copies.tolist(), strict=True))
    ]
