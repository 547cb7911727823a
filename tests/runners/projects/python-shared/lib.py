import dataclasses
import functools
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, lru_cache

THREADS = ThreadPoolExecutor(1)
THREADS.submit(int).result()


@cache
def table():
    return {"a": 10, "b": 20}  # table


@lru_cache(maxsize=2)
def rate(kind):
    if kind == "a":
        return table()[kind]  # a
    return 20  # b


@functools.lru_cache
def depth(n):
    if n == 0:
        return 0  # bottom
    return depth(n - 1) + 1


@cache
def is_even(n):
    return n == 0 or is_odd(n - 1)


@cache
def is_odd(n):
    return n != 0 and is_even(n - 1)


@cache
def old():
    warnings.warn("old", stacklevel=2)


@dataclasses.dataclass(frozen=True)
class Refusal(Exception):
    pass


@cache
def refuse():
    raise Refusal


@cache
def square(n):
    return n * n  # square


class Shop:
    def __init__(self, is_big):
        self.is_big = is_big

    @cached_property
    def size(self):
        if self.is_big:
            return 9  # big
        return 1  # small

    @lru_cache
    def label(self):
        return "shop"  # label


def load():
    return {"tax": 2}  # load


def extend(rates):
    return {**rates, "post": 5}  # extend


def fee(size):
    if size > 10:
        return 9  # dear
    return 5  # cheap


def serve():
    while True:
        print(fee(int(input())), flush=True)
