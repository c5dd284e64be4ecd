"""The short ways to use the engine from a script or a notebook."""
