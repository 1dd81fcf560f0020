def mask_email(address):
    pass
