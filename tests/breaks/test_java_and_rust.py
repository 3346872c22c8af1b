import pytest

CART, VIEWS = "src/main/java/shop/cart/Cart.java", "src/test/java/shop/Views.java"
LIB, DATES, SHOW = "src/lib.rs", "src/dates.rs", "src/views/mod.rs"
BASE = {
    CART: """
        package shop.cart;

        import java.util.List;

        public class Cart {
            public Cart(String owner) {}

            public void add(List<String> items) {}

            public int size() {
                return 0;
            }
        }
    """,
    VIEWS: """
        package shop;

        import shop.cart.Cart;

        class Views {
            private Cart basket;

            void show(Object other) {
                int start = 1;
            }
        }
    """,
    LIB: "pub mod dates;\nmod views;\n\npub use dates::parse;\n",
    DATES: """
        pub fn parse(text: &str) -> usize {
            text.len()
        }

        pub struct Day;

        impl Day {
            pub fn new() -> Self {
                Day
            }

            pub fn next(&self, step: u32) -> u32 {
                step + 1
            }
        }
    """,
    SHOW: "use crate::dates::{self, Day};\n\nfn show() {\n    let start = 1;\n}\n",
}
PARSE_RENAMED = {DATES: ("parse", "read"), LIB: ("parse", "read")}


def java(code):
    return {VIEWS: ("int start = 1;", code)}


def rust(code):
    return {SHOW: ("let start = 1;", code)}


BREAKS = {
    "a method of a field": ({CART: ("add(", "put(")}, java("basket.add(null);"), f"renamed_name Cart.add {VIEWS}"),
    "a method of its own": (
        {CART: ("add(", "put(")},
        {CART: ("return 0;", "add(null); return 0;")},
        f"renamed_name Cart.add {CART}",
    ),
    "a constructor": (
        {CART: ("String owner", "String owner, int id")},
        java('new Cart("");'),
        f"changed_signature Cart {VIEWS}",
    ),
    "a dropped import": (
        {CART: ("import java.util.List;\n", "", "List<String>", "String[]")},
        {CART: ("return 0;", "List<String> all; return 0;")},
        f"dropped_import List {CART}",
    ),
    "a path": (PARSE_RENAMED, rust('dates::parse("");'), f"renamed_name parse {SHOW}"),
    "a re-export": (PARSE_RENAMED, rust('crate::parse("");'), f"renamed_name parse {SHOW}"),
    "a method of a result": (
        {DATES: ("next", "after")},
        rust("let day = Day::new(); day.next(1);"),
        f"renamed_name Day.next {SHOW}",
    ),
    "a parameter": ({DATES: ("new()", "new(n: u8)")}, rust("Day::new();"), f"changed_signature Day.new {SHOW}"),
}
FINE = {
    "a class that is in Kotlin now": ({CART: None, "src/main/kotlin/Cart.kt": "class Cart\n"}, java("basket.size();")),
    "a new overload": (
        {CART: ("    public void add", "    public void add() {}\n    public void add")},
        java("basket.add(null);"),
    ),
    "a base that may have it": (
        {CART: ("class Cart", "class Cart extends Bag", "    public void add(List<String> items) {}\n", "")},
        java("basket.add(null);"),
    ),
    "a local that hides a field": ({CART: ("add(", "put(")}, java("Bag basket = null; basket.add(null);")),
    "a method that is imported now": (
        {
            CART: (
                "    public void add(List<String> items) {}\n",
                "",
                "import java",
                "import static x.Bags.add;\nimport java",
            )
        },
        {CART: ("return 0;", "add(null); return 0;")},
    ),
    "a class that moves with its own use": (
        {CART: None, CART.replace("cart/", "bag/"): BASE[CART].replace(".cart", ".bag")},
        {CART: ("return 0;", "Cart other; return 0;")},
    ),
    "a closure": (PARSE_RENAMED, rust("let parse = |x| x; parse(1);")),
    "a method that a trait may have": ({DATES: ("impl Day", "impl Step for Day")}, rust("Day::new().next(1);")),
}


@pytest.mark.parametrize("case", BREAKS)
def test_a_merge_that_breaks_is_foreseen(merged, case):
    left, right, expected = BREAKS[case]
    assert merged(BASE, left, right) == [expected]


@pytest.mark.parametrize("case", FINE)
def test_a_merge_that_builds_or_cannot_be_resolved_raises_nothing(merged, case):
    assert merged(BASE, *FINE[case]) == []
