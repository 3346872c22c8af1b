import pytest

from tests.breaks.merging import edited

BASE = {
    "src/shop/__init__.py": "from .dates import parse_date\nfrom .money import *\n",
    "src/shop/dates.py": """
        '''Dates.

        def in_a_string(): pass
        '''
        import re

        LIMIT = 31


        def parse_date(text, strict=False):
            return re.split("-", text)


        def today():
            return 1
    """,
    "src/shop/money.py": "def total(items):\n    return sum(items)\n",
    "src/shop/cart.py": """
        from dataclasses import dataclass


        class Base:
            def save(self):
                return 1


        class Cart(Base):
            def __init__(self, owner):
                self.owner = owner

            def add(self, item):
                return [item]

            def size(self):
                count = 0
                return count


        @dataclass
        class Item:
            name: str


        def new_cart() -> "Cart":
            return Cart("")
    """,
    "src/shop/views.py": """
        from shop.dates import parse_date
        from . import cart, dates


        def show(text):
            return parse_date(text)


        def handle(request, basket: cart.Cart | None):
            start = 1
            return start
    """,
}
DATES, CART, VIEWS, INIT, MONEY = (f"src/shop/{name}.py" for name in ("dates", "cart", "views", "__init__", "money"))
TEST = "tests/test_new.py"
RENAMED = dict.fromkeys((DATES, VIEWS, INIT), ("parse_date", "parse_day"))
METHOD_RENAMED = {CART: ("def add(", "def put(")}
MODULE_MOVED = {
    DATES: None,
    "src/shop/days.py": BASE[DATES],
    INIT: (".dates", ".days"),
    VIEWS: ("shop.dates", "shop.days", "cart, dates", "cart, days as dates"),
}


def line(code):
    return {VIEWS: ("    start = 1\n", f"    start = 1\n    {code}\n")}


def signature(parameters):
    return {DATES: ("text, strict=False", parameters)}


BREAKS = {
    "a name that leaves __all__": (
        {MONEY: ("def total", "__all__ = []\n\n\ndef total")},
        {TEST: "from shop import total\n"},
        f"unexported_name total {TEST}",
    ),
    "a new import": (RENAMED, {TEST: "from shop.dates import parse_date\n"}, f"renamed_name parse_date {TEST}"),
    "an old import": (RENAMED, line("parse_date('')"), f"renamed_name parse_date {VIEWS}"),
    "an attribute": (RENAMED, line("dates.parse_date('')"), f"renamed_name parse_date {VIEWS}"),
    "an alias": (RENAMED, {TEST: "import shop.dates as d\nd.parse_date('')\n"}, f"renamed_name parse_date {TEST}"),
    "a re-export": (RENAMED, {TEST: "import shop\nshop.parse_date('')\n"}, f"renamed_name parse_date {TEST}"),
    "an f-string": (RENAMED, line("f'{parse_date(1)}'"), f"renamed_name parse_date {VIEWS}"),
    "a wildcard": ({MONEY: ("total", "add_up")}, {TEST: "from shop import total\n"}, f"renamed_name total {TEST}"),
    "a constant": ({DATES: ("LIMIT = 31\n", "")}, line("dates.LIMIT"), f"removed_name LIMIT {VIEWS}"),
    "a moved function": (
        {DATES: ("def today():\n    return 1\n", ""), "src/shop/clock.py": "def today():\n    return 1\n"},
        line("dates.today()"),
        f"moved_name today {VIEWS}",
    ),
    "a moved module": (MODULE_MOVED, {TEST: "import shop.dates\n"}, f"moved_name {DATES} {TEST}"),
    "a typed parameter": (METHOD_RENAMED, line("basket.add(1)"), f"renamed_name Cart.add {VIEWS}"),
    "a result": (METHOD_RENAMED, line("made = cart.new_cart(); made.add(1)"), f"renamed_name Cart.add {VIEWS}"),
    "an item of a list": (
        METHOD_RENAMED,
        line("all: list[cart.Cart] = []; [one.add(1) for one in all]"),
        f"renamed_name Cart.add {VIEWS}",
    ),
    "self": (METHOD_RENAMED, {CART: ("count = 0", "count = self.add(1)")}, f"renamed_name Cart.add {CART}"),
    "a base class": ({CART: ("def save", "def store")}, line("basket.save()"), f"renamed_name Base.save {VIEWS}"),
    "a dropped import": (
        {DATES: ("import re\n", "", 're.split("-", text)', "text")},
        {DATES: ("return 1", "return re.I")},
        f"dropped_import re {DATES}",
    ),
    "a required parameter": (signature("text, zone"), line("parse_date('')"), f"changed_signature parse_date {VIEWS}"),
    "a renamed keyword": (
        signature("text, exact=1"),
        line("parse_date('', strict=1)"),
        f"changed_signature parse_date {VIEWS}",
    ),
    "keyword only": (
        signature("text, *, strict=1"),
        line("parse_date('', 1)"),
        f"changed_signature parse_date {VIEWS}",
    ),
    "a constructor": (
        {CART: ("self, owner", "self, owner, shop")},
        line("cart.Cart(1)"),
        f"changed_signature Cart {VIEWS}",
    ),
    "a dataclass": (
        {CART: ("name: str", "name: str\n    price: int")},
        line("cart.Item('')"),
        f"changed_signature Item {VIEWS}",
    ),
}
FINE = {
    "a name that leaves __all__, and is imported by name": (
        {MONEY: ("def total", "__all__ = []\n\n\ndef total")},
        {TEST: "from shop.money import total\n"},
    ),
    "a value whose class is tested": (METHOD_RENAMED, line("isinstance(basket, Other) and basket.add(1)")),
    "a module that is generated now": (
        {MONEY: None, "src/.gitignore": "shop/money.py\n"},
        {TEST: "import shop.money\n"},
    ),
    "an import that is given another source": (
        {
            VIEWS: ("import cart, dates", "import cart, days as dates"),
            "src/shop/days.py": "def today():\n    return 2\n",
            DATES: ("def today():\n    return 1\n", ""),
        },
        line("dates.today()"),
    ),
    "the old name is kept": (
        RENAMED | {DATES: ("def parse_date", "def parse_day", "def today", "parse_date = parse_day\ndef today")},
        line("dates.parse_date('')"),
    ),
    "the re-export keeps it": (
        RENAMED | {INIT: ("parse_date", "parse_day as parse_date")},
        {TEST: "from shop import parse_date\n"},
    ),
    "__getattr__ serves it": (
        {
            DATES: (
                "LIMIT = 31",
                "def __getattr__(name):\n    if name == 'LIMIT':\n        return 1\n    raise AttributeError",
            )
        },
        line("dates.LIMIT"),
    ),
    "the old import follows the module": (MODULE_MOVED, line("parse_date('')")),
    "the module becomes a package": (
        {DATES: None, "src/shop/dates/__init__.py": BASE[DATES]},
        {TEST: "from shop.dates import today\n"},
    ),
    "a local variable": (RENAMED, line("parse_date = 1; print(parse_date, [today for today in ()])")),
    "a comment or a string": (RENAMED, line("'parse_date()'  # parse_date()")),
    "a guarded import": (RENAMED, {TEST: "try:\n    from shop import parse_date\nexcept ImportError:\n    pass\n"}),
    "the list itself": (METHOD_RENAMED, line("all: set[cart.Cart] = request; all.add(1)")),
    "an unknown receiver": (METHOD_RENAMED, line("request.add(1)")),
    "a method that moves to the base": (
        {CART: ("def add(", "def put(", "def save(self)", "def add(self, item)")},
        line("basket.add(1)"),
    ),
    "an optional parameter": (signature("text, strict=False, zone=0"), line("parse_date('', True)")),
    "spread arguments": (signature("text, zone"), line("parse_date(*request)")),
    "an unknown decorator": ({DATES: ("def today()", "@inject\ndef today(clock)")}, line("dates.today()")),
    "a half-typed file": (RENAMED, line("parse_date('', ")),
    "an import that moves into the function": (
        {DATES: ("import re\n", "", "def today():\n", "def today():\n    import re\n    pass\n")},
        {DATES: ("    return 1\n", "    return 1\n    re.I\n")},
    ),
}


@pytest.mark.parametrize("case", BREAKS)
def test_a_merge_that_breaks_is_foreseen(merged, case):
    left, right, expected = BREAKS[case]
    assert merged(BASE, left, right) == [expected]


@pytest.mark.parametrize("case", FINE)
def test_a_merge_that_builds_or_cannot_be_resolved_raises_nothing(merged, case):
    assert merged(BASE, *FINE[case]) == []


def test_a_wildcard_brings_only_what_all_lists(merged):
    base = {
        "shop/__init__.py": "from .client import *\nfrom .wire import *\n",
        "shop/client.py": "from .wire import Wire\n\n__all__ = []\n",
        "shop/wire.py": "class Wire:\n    pass\n",
    }
    use = {TEST: "from shop import Wire\n"}
    assert merged(base, {"shop/client.py": "__all__ = []\n"}, use) == []
    assert merged(base, {"shop/client.py": "__all__ = []\n", "shop/wire.py": ""}, use) == [f"removed_name Wire {TEST}"]


def test_windows_line_endings_and_a_byte_order_mark_change_nothing(merged):
    base = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in edited(BASE, {}).items()}
    assert merged(base, RENAMED, {VIEWS: ("start = 1", "start = parse_date('')")}) == [
        f"renamed_name parse_date {VIEWS}"
    ]


@pytest.mark.parametrize("copy", ["six.py", "src/six/__init__.py"])
def test_a_copy_of_a_package_may_give_way_to_the_package(merged, copy):
    base = {copy: "PY3 = True\n", "requirements.txt": "rich\n"}
    use = {TEST: "import six\n"}
    assert merged(base, {copy: None, "requirements.txt": "rich\nSix>=1\n"}, use) == []
    assert merged(base, {copy: None}, use) == [f"removed_name {copy} {TEST}"]


def test_a_renamed_method_is_still_there_if_it_overrode_one_of_an_unknown_base(merged):
    cache = "from lib import Base\n\n\nclass Cache(Base):\n    def get(self, key):\n        return super().%s(key)\n"
    pair = {"cache.py": ("def get", "def fetch")}, {TEST: "from cache import Cache\n\nCache().get(1)\n"}
    assert merged({"cache.py": cache % "get"}, *pair) == []
    assert merged({"cache.py": cache % "load"}, *pair) == [f"renamed_name Cache.get {TEST}"]
