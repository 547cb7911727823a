import unittest

from sign import sign


class Sign(unittest.TestCase):
    def test_negative(self) -> None:
        assert sign(-2) == -1

    def test_positive(self) -> None:
        assert sign(2) == 1
