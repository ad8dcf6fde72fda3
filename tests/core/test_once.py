from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from time import sleep

import pytest

from hedgerow.core.once import once


class Lazy:
    def __init__(self, compute):
        self.compute = compute

    @once
    def value(self):
        return self.compute()


def test_threads_that_ask_together_get_one_result():
    lazy = Lazy(lambda: sleep(0.05) or object())
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: lazy.value, range(4)))) == 1


def test_two_instances_do_not_wait_for_each_other():
    meeting = Barrier(2, timeout=30)
    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(lambda _: Lazy(meeting.wait).value, range(2))) == {0, 1}


def test_a_failure_is_not_remembered():
    divisors = iter([0, 2])
    lazy = Lazy(lambda: 6 / next(divisors))
    with pytest.raises(ZeroDivisionError):
        _ = lazy.value
    assert lazy.value == 3
