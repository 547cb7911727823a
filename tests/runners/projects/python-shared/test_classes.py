import unittest

import lib


def setUpModule():
    lib.load()


class Classes(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        lib.extend({})

    def test_first_of_a_class(self):
        pass

    def test_second_of_a_class(self):
        pass


class Others(unittest.TestCase):
    def test_of_another_class(self):
        pass
