def has_clash(bookings):
    pass
