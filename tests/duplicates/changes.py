"""A small project, and several ways of making one change to it."""

CART = """\
class Cart:
    def __init__(self, items):
        self.items = items

    def total(self, coupon):
        amount = sum(item.price for item in self.items)
        amount -= coupon.discount
        return amount

    def describe(self):
        names = [item.name for item in self.items]
        return ", ".join(names)
"""
SHOP = {"shop/cart.py": CART, "shop/mail.py": "def send(letter):\n    return letter\n", "CHANGELOG.md": "# Changes\n"}
RETRY = """\
def retry_with_backoff(operation, attempts, delay):
    for attempt in range(attempts):
        try:
            return operation()
        except ConnectionError:
            sleep(delay * 2**attempt)
    raise TimeoutError("gave up after every attempt")
"""


def fix(repo):
    guard = "if coupon and not coupon.expired:\n            amount -= coupon.discount"
    return repo.replace("shop/cart.py", "amount -= coupon.discount", guard)


def fix_otherwise(repo):
    """Git conflicts with `fix`."""
    guard = "if coupon is not None and not coupon.expired:\n            amount = amount - coupon.discount"
    return repo.replace("shop/cart.py", "amount -= coupon.discount", guard)


def fix_earlier(repo):
    """Git merges it with `fix`, and it is less like that."""
    guard = "coupon):\n        if not coupon or coupon.expired:\n            coupon = NO_COUPON\n"
    return repo.replace("shop/cart.py", "coupon):\n", guard)


def retry(repo, path, name="retry_with_backoff"):
    return repo.write(path, RETRY.replace("retry_with_backoff", name))
