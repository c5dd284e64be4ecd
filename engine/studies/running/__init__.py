"""Making a study's runs. `runner` hands the tasks of a `schedule` to `workers`."""
