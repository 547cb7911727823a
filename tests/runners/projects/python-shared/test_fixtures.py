import lib
import pytest


class TestOverriding:
    @pytest.fixture
    def rates(self, rates):
        return lib.extend(rates)

    def test_sets_up(self, rates):
        pass

    def test_overrides(self, rates):
        pass


def test_asks(request):
    request.getfixturevalue("rates")


def test_sets_up_one_that_asks(asking):
    pass


def test_uses_one_that_asks(asking):
    pass


def test_uses_none():
    pass
