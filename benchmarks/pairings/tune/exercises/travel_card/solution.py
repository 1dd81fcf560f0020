class TravelCard:
    def __init__(self, balance):
        self.balance = balance
        self.trips = []

    def top_up(self, amount):
        self.balance += amount

    def ride(self, stop, fare):
        if fare > self.balance:
            return False
        self.balance -= fare
        self.trips.append(stop)
        return True
