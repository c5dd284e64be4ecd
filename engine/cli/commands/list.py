"""The `muga list` command."""

from engine.cli import options, output


def command(plugins: options.Plugins = None, as_json: options.AsJson = False) -> None:
    """List the problems, operators, presets and studies."""
    from engine.setups.catalogue import catalogue

    options.use_plugins(plugins)
    listed = catalogue()
    if as_json:
        output.print_json(listed)
        return
    operators = listed.pop("operators")
    for heading, entries in {"problems": listed.pop("problems"), **operators, **listed}.items():
        print(heading.upper())
        for entry in entries:
            only = f" ({', '.join(entry['encodings'])})" if entry.get("encodings") else ""
            print(f"  {entry['name']}{only}: {entry['summary']}")
            for parameter in entry.get("parameters", ()):
                default = "" if parameter["default"] is None else f" = {parameter['default']}"
                print(f"      {parameter['name']}{default}: {parameter['accepts']}")
        print()
