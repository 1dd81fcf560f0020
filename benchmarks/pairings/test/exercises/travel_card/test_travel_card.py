import unittest

from solution import TravelCard


class TravelCardTest(unittest.TestCase):
    def test_new(self):
        self.assertEqual(TravelCard().balance, 0)

    def test_top_ups(self):
        card = TravelCard()
        card.top_up(4)
        card.top_up(3)
        self.assertEqual(card.balance, 7)

    def test_exact_fare(self):
        card = TravelCard()
        card.top_up(3)
        self.assertIs(card.ride(3), True)
        self.assertEqual(card.balance, 0)

    def test_refused(self):
        card = TravelCard()
        card.top_up(2)
        self.assertIs(card.ride(5), False)
        self.assertEqual(card.balance, 2)
