import unittest

from solution import TravelCard


class TravelCardTest(unittest.TestCase):
    def test_top_up(self):
        card = TravelCard(100)
        card.top_up(250)
        self.assertEqual(card.balance, 350)

    def test_ride(self):
        card = TravelCard(500)
        self.assertIs(card.ride("Harbour", 180), True)
        self.assertEqual(card.balance, 320)
        self.assertEqual(card.trips, ["Harbour"])

    def test_exact_fare(self):
        card = TravelCard(180)
        self.assertIs(card.ride("Museum", 180), True)
        self.assertEqual(card.balance, 0)

    def test_refused_ride_changes_nothing(self):
        card = TravelCard(50)
        self.assertIs(card.ride("Airport", 400), False)
        self.assertEqual(card.balance, 50)
        self.assertEqual(card.trips, [])

    def test_cards_are_separate(self):
        mine, yours = TravelCard(300), TravelCard(300)
        mine.ride("Library", 100)
        self.assertEqual(yours.trips, [])
