import lib
import pytest


@pytest.fixture(scope="session")
def rates():
    return lib.load()


@pytest.fixture(scope="session")
def asking(request):
    return lib.extend(request.getfixturevalue("rates"))
