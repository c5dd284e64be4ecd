"""For each role, what is counted over many trials and the charts that come of it."""
