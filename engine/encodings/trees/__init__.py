"""Trees for genetic programming, in rows of fixed width."""

from engine.encodings.trees.encoding import Trees
from engine.encodings.trees.tree import Tree

__all__ = ["Tree", "Trees"]
