"""Commands of the whole window. Each module has `install(window)`, called at start-up."""
