"""General widgets, which know nothing of genetic algorithms."""
