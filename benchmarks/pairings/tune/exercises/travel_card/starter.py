class TravelCard:
    def __init__(self, balance):
        pass

    def top_up(self, amount):
        pass

    def ride(self, stop, fare):
        pass
