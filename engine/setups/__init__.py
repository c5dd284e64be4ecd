"""What decides a run, and how it is read and checked. No run is needed for that."""
