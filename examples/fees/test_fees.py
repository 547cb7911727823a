from fees import checkout, discount, subtotal

BOOKS = [(20, 2)]


def test_subtotal():
    assert subtotal([(3, 2), (4, 1)]) == 10


def test_empty_order():
    assert subtotal([]) == 0


def test_discount():
    assert discount("save10", 40) == 4


def test_no_code():
    assert checkout(BOOKS) == 45


def test_large_order():
    assert checkout([(30, 2)]) == 60


def test_saving():
    assert checkout(BOOKS, "SAVE25") == 35


def test_half_fee():
    assert checkout(BOOKS, "HALF") == 42


def test_free_delivery():
    assert checkout(BOOKS, "free10") == 40


def test_free_delivery_in_capitals():
    assert checkout(BOOKS, "FREE10") == 40
