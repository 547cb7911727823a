import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor

import lib
import pytest


@pytest.fixture(scope="module", params=["fork", "spawn", "threads", "server", "forkserver"])
def fee(request):
    if request.param == "threads":
        yield lambda size: lib.THREADS.submit(lib.fee, size).result()
    elif request.param == "server":
        words = [sys.executable, "-c", "import lib; lib.serve()"]
        with subprocess.Popen(words, stdin=-1, stdout=-1, text=True) as server:
            yield lambda size: print(size, file=server.stdin, flush=True) or int(server.stdout.readline())
            server.kill()
    elif request.param == "forkserver":
        # Each call has a pool of its own, but all are forks of one server.
        def in_a_new_pool(size):
            with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
                return pool.submit(lib.fee, size).result()

        yield in_a_new_pool
    else:
        with multiprocessing.get_context(request.param).Pool(1) as pool:
            yield lambda size: pool.apply(lib.fee, [size])


def test_cheap(fee):
    assert fee(1) == 5


def test_dear(fee):
    assert fee(11) == 9


def test_cheap_again(fee):
    assert fee(1) == 5


def test_takes_the_tracer():
    sys.settrace(lambda *event: None)
    lib.fee(1)
    sys.settrace(None)
    threading.settrace(None)


def test_after_the_tracer_was_taken():
    lib.fee(11)
    thread = threading.Thread(target=lib.load)
    thread.start()
    thread.join()
