import unittest

import lib

CASES = [("g", 2), ("kg", 2000), ("t", 2000000), ("oz", 57)]


class Base:
    def test_inherited_fails(self):
        for unit, want in CASES:
            self.assertEqual(lib.grams(2, unit), want)


class Units(Base, unittest.TestCase):
    def setUp(self):
        for _ in range(2):
            self.assertTrue(lib.table())

    def test_subtests_fails(self):
        for unit, want in CASES:
            with self.subTest(unit):
                self.assertEqual(lib.grams(2, unit), want)

    def check(self, unit, want):
        with self.subTest(unit):
            self.assertEqual(lib.grams(2, unit), want)

    def test_subtest_in_a_helper_fails(self):
        for unit, want in CASES[:3]:
            self.check(unit, want)

    def test_subtest_and_more_fails(self):
        for unit, want in CASES[:3]:
            self.check(unit, want)
        self.fail()
