"""The contract of each kind of component. The tests, `muga check` and the window share it."""
