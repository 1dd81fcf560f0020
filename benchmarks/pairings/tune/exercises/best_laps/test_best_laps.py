import unittest

from solution import best_laps


class BestLapsTest(unittest.TestCase):
    def test_no_laps(self):
        self.assertEqual(best_laps([]), {})

    def test_one_lap_each(self):
        self.assertEqual(best_laps([("Ines", 71), ("Kofi", 68)]), {"Ines": 71, "Kofi": 68})

    def test_fastest_in_the_middle(self):
        self.assertEqual(best_laps([("Ines", 74), ("Ines", 69), ("Ines", 72)]), {"Ines": 69})

    def test_unfinished_lap(self):
        self.assertEqual(best_laps([("Kofi", 70), ("Kofi", None)]), {"Kofi": 70})

    def test_never_finished(self):
        self.assertEqual(best_laps([("Wen", None), ("Ines", 80)]), {"Ines": 80})
