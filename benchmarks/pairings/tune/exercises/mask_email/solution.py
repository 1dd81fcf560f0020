def mask_email(address):
    name, domain = address.split("@")
    if len(name) <= 2:
        hidden = "*" * len(name)
    else:
        hidden = name[0] + "*" * (len(name) - 2) + name[-1]
    return hidden + "@" + domain
