"""Job-shop scheduling."""

from engine.problems.job_shop import tabu_search  # noqa: F401  Importing it registers it.
from engine.problems.job_shop.jobs import Jobs
from engine.problems.job_shop.problem import JobShop, job_shop

__all__ = ["JobShop", "Jobs", "job_shop"]
