"""One package for each tab. They never import each other."""
