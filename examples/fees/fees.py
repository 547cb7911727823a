"""What a small shop charges for an order."""

FLAT_FEE = 5
FREE_FROM = 50


def subtotal(items):
    return sum(price * quantity for price, quantity in items)


def discount(code, total):
    if code.upper().startswith("SAVE"):
        return total * int(code[4:]) // 100
    return 0


def delivery_fee(code, total):
    if total >= FREE_FROM:
        return 0
    kind = code[:4].lower()
    if code[:4] == "free":
        return 0
    if kind == "half":
        return FLAT_FEE // 2
    return FLAT_FEE


def checkout(items, code=""):
    total = subtotal(items)
    total -= discount(code, total)
    return total + delivery_fee(code, total)
