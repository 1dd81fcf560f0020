class TravelCard:
    def __init__(self):
        pass

    def top_up(self, amount):
        pass

    def ride(self, fare):
        pass
