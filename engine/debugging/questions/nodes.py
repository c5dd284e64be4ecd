"""The question of which node of a tree is drawn."""

from engine.compiler.structs import FloatMatrix
from engine.core.canvas import Canvas
from engine.debugging.choices import Wish
from engine.debugging.questions.base import Question
from engine.encodings.trees.drawing import draw_tree
from engine.encodings.trees.nodes import end_of
from engine.playback.events.crossover import Mating


class NodeQuestion(Question):
    @property
    def hint(self) -> str:
        return f"Click a node, or type {self.accepted}."

    def _draw(self, canvas: Canvas, wish: Wish) -> FloatMatrix:
        event = self.event
        entry = event.parents[int(self.drawn.a)] if isinstance(event, Mating) else self.child
        assert entry
        node = wish if isinstance(wish, int) and 0 <= wish <= self.drawn.high else self.drawn.whole
        colours = dict.fromkeys(range(node, end_of(entry.genes, node)), "changed")
        canvas.caption(entry.label)
        return draw_tree(self.scene.encoding.decode(entry.genes), canvas, colours, cut=node)

    def picture(self, wish: Wish) -> Canvas | None:
        if not (self.child or isinstance(self.event, Mating)):
            return None
        self._draw(canvas := Canvas(), wish)
        return canvas

    def clicked(self, x: float, y: float, wish: Wish) -> Wish:
        low, high = int(self.drawn.low), int(self.drawn.high)
        places = self._draw(Canvas(), wish)[low : high + 1]
        return low + int((abs(places - (x, y)) @ (1, 4)).argmin())
