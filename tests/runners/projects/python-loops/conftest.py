import lib
import pytest


@pytest.fixture(scope="session")
def warmed():
    for unit in ["g", "t"]:
        assert lib.grams(1, unit)
