"""Each subcommand is the function `command` in the module of its name."""
