import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from engine.plugins.processes import ProcessPool
from engine.support.errors import RunError


def test_closing_the_pool_ends_a_call_whose_process_is_still_starting():
    pool = ProcessPool()
    with ThreadPoolExecutor(1) as thread:
        call = thread.submit(pool.call, partial(time.sleep, 3600))
        while not pool._children:
            time.sleep(0.001)
        pool.close()
        with pytest.raises(RunError):
            call.result()
