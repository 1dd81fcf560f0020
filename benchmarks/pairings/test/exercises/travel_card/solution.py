class TravelCard:
    def __init__(self):
        self.balance = 0

    def top_up(self, amount):
        self.balance += amount

    def ride(self, fare):
        if fare > self.balance:
            return False
        self.balance -= fare
        return True
