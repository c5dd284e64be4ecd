"""One module for each subcommand, with a function `command` that takes the module's name."""
