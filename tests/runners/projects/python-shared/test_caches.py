import functools
import gc
import inspect
import pickle
import sys
import weakref

import lib
import pytest

BIG, SMALL = lib.Shop(True), lib.Shop(False)


def test_fills():
    assert (lib.table()["a"], lib.rate("a"), lib.rate("b"), lib.depth(3)) == (10, 10, 20, 3)
    assert (BIG.size, SMALL.size, BIG.label()) == (9, 1, "shop")


def test_table():
    lib.table()


def test_key_a():
    lib.rate("a")


def test_key_b():
    assert lib.rate("b") == lib.rate("b")


def test_recursive():
    lib.depth(2)


def test_property():
    assert SMALL.size == 1


def test_method():
    BIG.label()


def test_busy():
    assert all(lib.square(n) == n * n for n in range(3000))
    gc.collect()


def test_after_a_busy_test():
    lib.square(2)


def test_no_cache():
    pass


def test_rounds():
    for kind in "ab":
        assert lib.rate(kind)


def test_caches_work_as_ever():
    assert lib.table() is lib.table()
    assert isinstance(lib.rate, functools._lru_cache_wrapper)
    assert pickle.loads(pickle.dumps(lib.rate)) is lib.rate
    assert inspect.isfunction(lib.rate.__wrapped__) and str(inspect.signature(lib.rate)) == "(kind)"
    assert lib.rate.cache_parameters() == {"maxsize": 2, "typed": False}
    lib.rate.cache_clear()
    assert [lib.rate(kind) for kind in "abacb"] == [10, 20, 10, 20, 20]
    assert lib.rate.cache_info() == (1, 4, 2, 2)
    with pytest.raises(TypeError, match="unhashable"):
        lib.rate([])
    with pytest.raises(lib.Refusal):
        lib.refuse()
    with pytest.warns(UserWarning) as warned:
        lib.old()
    assert warned[0].filename == __file__


def test_recursion_goes_as_deep_as_ever():
    limit = sys.getrecursionlimit()
    assert lib.depth(420) == 420 and lib.is_even(420)
    assert sys.getrecursionlimit() == limit


def test_properties_work_as_ever():
    assert isinstance(lib.Shop.size, functools.cached_property)
    BIG.size = 3
    assert BIG.size == vars(BIG)["size"] == 3
    del BIG.size
    with pytest.raises(AttributeError):
        del BIG.size
    assert BIG.size == 9
    shop = lib.Shop(True)
    alive = weakref.ref(shop)
    assert shop.size == 9
    del shop
    gc.collect(0)
    assert alive() is None
