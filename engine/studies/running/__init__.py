"""Makes a study's runs. `runner` hands the tasks of a `task_queue` to `workers`."""
