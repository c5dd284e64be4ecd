"""Many runs of many setups, their statistics, and reports on them.

Each package imports only those listed before it:

    design      what a study is, and its TOML file
    storage     the output folder, and `Results`, which reads it
    analysis    intervals, tests and tables
    views       figures
    exporting   the report, CSV, LaTeX, IOHprofiler, JSON and the terminal
    running     makes the runs, on threads, in processes or on a cluster
"""
