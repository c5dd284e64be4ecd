"""A plug-in's call, made again and recorded line by line.

`recording.record_lines` makes an `Invocation` again under a `Tracer`, which gives a `Step` for each
line that ran. `turns` and `reads` work out more from those and the `syntax` of their lines.
`describing` puts steps into words, and `events` finds the calls behind an event.
"""
