import numpy  # noqa: F401 - loads the BLAS
import threadpoolctl

from dbmine.kernels import blas


def thread_counts():
    return [library["num_threads"] for library in threadpoolctl.threadpool_info() if library["user_api"] == "blas"]


def test_the_last_to_leave_restores_the_threads():
    with threadpoolctl.threadpool_limits(3):
        first, second = blas.single_threaded(), blas.single_threaded()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in thread_counts()
        second.__exit__(None, None, None)
        assert set(thread_counts()) == {3}
