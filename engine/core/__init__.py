"""What every stage works with: populations, the run, problems, parameters and the registry."""
