"""Each test whose name ends in `fails` does so, with Crosstab and without."""

import asyncio
import functools
import gc
import sys
import threading
import traceback
import weakref
from pathlib import Path
from unittest import mock

import lib
import pytest

CASES = [("g", 2), ("t", 2000000), ("g", 2), ("kg", 2000), ("t", 2000000)]
RIGHT = CASES[:3]


def test_table_fails():
    lib.table()
    for unit, want in CASES:
        got = lib.grams(2, unit)
        assert got == want


def test_table():
    for unit, want in RIGHT:
        assert lib.grams(2, unit) == want


def test_files_fails(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for unit, want in CASES:
        Path(unit).write_text(str(want))
    for path in map(Path, ["g", "kg"]):
        assert lib.grams(2, path.name) == int(path.read_text())


def test_nested_fails():
    for amount in [0, 2]:
        if amount:
            assert lib.table()
        for unit in ["g", "kg"] if amount else ["g", "t"]:
            assert lib.grams(amount, unit) % 1000 == (amount if unit == "g" else 0)


def check(unit, want):
    assert lib.grams(2, unit) == want


def check_all(cases):
    for case in cases:
        check(*case)


def test_helper_fails():
    check_all(CASES)


def test_raises_fails():
    for unit in ["oz", "lb", "g"]:
        with pytest.raises(ValueError):
            lib.grams(1, unit)


def test_raises_around():
    with pytest.raises(ValueError):
        for unit in ["g", "oz"]:
            assert lib.grams(1, unit)


def test_no_assertion_fails():
    for unit in ["g", "oz"]:
        lib.grams(1, unit)


def results():
    for unit, want in CASES:
        assert unit
        yield lib.grams(2, unit), want


def test_generator_fails():
    for got, want in results():
        assert got == want


def test_sum_fails():
    total = 0
    for unit in ["g", "kg", "t"]:
        total += lib.grams(1, unit)
    assert total == 1001001


def test_after_the_loop_fails():
    for unit, want in RIGHT:
        assert lib.grams(2, unit) == want
    assert not lib.table()


def test_running_sum_fails():
    total = 0
    for unit, most in [("kg", 9000), ("g", 1001)]:
        total += lib.grams(1, unit)
        assert total <= most


def test_shared_object_fails():
    stack = lib.Stack()
    for item, below in [(1, 1), (2, 1), (3, 2)]:
        assert stack.push(item) == below


def test_shared_list_fails():
    basket = []
    for unit, most in [("kg", 9000), ("g", 1001)]:
        assert lib.add(basket, unit) <= most


def test_unchanged_list_fails():
    basket = ["pear", "plum"]
    for unit, want in CASES:
        assert lib.weigh(basket, unit) == want


def test_deleted_before_an_empty_loop():
    basket = []
    del basket
    for unit in []:
        assert lib.weigh(basket, unit)


def test_only_looks_fails():
    for key, value in lib.table().items():
        assert value == 1, key


def test_many_fails():
    for number in range(1000):
        assert lib.halve(number) == number / 2


def test_while_fails():
    cases = CASES[::-1]
    while cases:
        unit, want = cases.pop()
        assert lib.grams(2, unit) == want


def test_fixture(warmed):
    lib.table()


def decorated(test):
    def wrapper(self):
        return test(self)

    return wrapper


class TestClass:
    __cases = CASES

    @decorated
    @mock.patch("os.getcwd", lambda: "")
    def test_decorated_fails(self):
        for unit, want in self.__cases:
            assert lib.grams(2, unit) == want


def test_tasks_and_threads():
    async def work(units):
        for unit in units:
            await asyncio.sleep(0)
            assert lib.grams(1, unit)

    async def both():
        await asyncio.gather(work(["g", "g"]), work(["t", "t", "kg"]))

    asyncio.run(both())
    thread = threading.Thread(target=functools.partial(check_all, RIGHT))
    thread.start()
    thread.join()


def test_nothing_changes():
    class Thing:
        def __repr__(self):
            raise SystemExit("it is described")

    depth, seen = len(traceback.extract_stack()), []
    for thing in (Thing() for _ in range(4)):
        alive = weakref.ref(thing)
        del thing
        gc.collect(0)
        assert alive() is None and len(traceback.extract_stack()) == depth
        seen.append(lib.grams(1, "g"))
        if len(seen) == 1:
            continue
        if len(seen) == 3:
            break
    else:
        pytest.fail("it did not break")
    assert Thing.__qualname__ == "test_nothing_changes.<locals>.Thing"
    assert sys.exc_info() == (None, None, None) and len(seen) == 3
    assert {name for name in locals() if "@py" not in name} == {"Thing", "depth", "seen", "alive"}
