"""The island model: several populations that evolve apart, and now and then exchange migrants.

Each island is an ordinary `Run`. One more run holds their totals, their rows joined in one table
and their state, so checkpoints, statistics and stop rules see a single run.
"""
