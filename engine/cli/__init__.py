"""The `muga` command. Each module of `commands` holds one subcommand.

They import the engine inside their functions, so that `muga --help` stays quick.
"""
