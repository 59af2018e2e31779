import multiprocessing

import pytest

# Importing torch takes seconds. A server imports it once, and each test's process is a fresh fork of that.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    ["torch_geometric", "numba", "sklearn.linear_model", "pandas", "matplotlib.pyplot", "ot", "nbdev.test"]
)


@pytest.fixture
def start_process():
    """Start a function in a process of its own."""
    started = []

    def start(target, *args):
        started.append(FORKS.Process(target=target, args=args))
        started[-1].start()
        return started[-1]

    yield start
    for process in started:
        process.kill()
