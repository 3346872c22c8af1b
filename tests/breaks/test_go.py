import pytest

BASE = {
    "go.mod": "module example.com/shop\n",
    "dates/dates.go": """
        package dates

        import "strings"

        func Parse(text string) []string {
            return strings.Split(text, "-")
        }

        func Today() int {
            return 1
        }
    """,
    "cart/cart.go": """
        package cart

        type Base struct{}

        func (b *Base) Save() {}

        type Cart struct {
            Base
            Owner string
        }

        func New() (*Cart, error) { return &Cart{}, nil }
    """,
    "cart/add.go": "package cart\n\nfunc (c *Cart) Add(item string) {}\n",
    "main.go": """
        package main

        import (
            "example.com/shop/cart"
            days "example.com/shop/dates"
        )

        func handle(basket *cart.Cart, other Other) {
            start := days.Today()
            print(start)
        }
    """,
}
DATES, CART, ADD, MAIN, NEW = "dates/dates.go", "cart/cart.go", "cart/add.go", "main.go", "dates/new.go"
RENAMED = {DATES: ("Parse", "Read")}


def line(code):
    return {MAIN: ("print(start)\n", f"print(start)\n    {code}\n")}


def helper(path, start="package dates"):
    return {path: f"{start}\n\nfunc clamp() int {{ return {len(path)} }}\n"}


BREAKS = {
    "results that are returned": (
        {DATES: ("Today() int", "Today() (int, error)")},
        {NEW: "package dates\n\nfunc now() int { return Today() }\n"},
        f"changed_signature Today {NEW}",
    ),
    "a field in a table": (
        {CART: ("Owner", "Buyer")},
        line('_ = map[string][]*cart.Cart{"a": {{Owner: ""}}}'),
        f"renamed_name Cart.Owner {MAIN}",
    ),
    "an aliased import": (RENAMED, line('days.Parse("")'), f"renamed_name Parse {MAIN}"),
    "the same package": (RENAMED, {NEW: 'package dates\n\nvar day = Parse("")\n'}, f"renamed_name Parse {NEW}"),
    "a method": ({ADD: ("Add", "Put")}, line('made, _ := cart.New(); made.Add("")'), f"renamed_name Cart.Add {MAIN}"),
    "an item of a slice": (
        {ADD: ("Add", "Put")},
        line('for _, one := range []*cart.Cart{} { one.Add("") }'),
        f"renamed_name Cart.Add {MAIN}",
    ),
    "an embedded type": ({CART: ("Save", "Store")}, line("basket.Save()"), f"renamed_name Base.Save {MAIN}"),
    "a field": (
        {CART: ("    Owner string\n", "")},
        line('_ = cart.Cart{Owner: ""}'),
        f"removed_name Cart.Owner {MAIN}",
    ),
    "a parameter": (
        {ADD: ("item string", "item, note string")},
        line('basket.Add("")'),
        f"changed_signature Cart.Add {MAIN}",
    ),
    "a result": (
        {DATES: (") []string", ") ([]string, error)")},
        line('x := days.Parse("")'),
        f"changed_signature Parse {MAIN}",
    ),
    "a dropped import": (
        {DATES: ('import "strings"\n', "", 'strings.Split(text, "-")', "nil")},
        {DATES: ("return 1", 'return strings.Count("", "")')},
        f"dropped_import strings {DATES}",
    ),
    "a moved package": (
        {DATES: None, "days/dates.go": BASE[DATES], MAIN: ("shop/dates", "shop/days")},
        {"cart/new.go": 'package cart\n\nimport "example.com/shop/dates"\n\nvar day = dates.Today()\n'},
        "moved_name dates cart/new.go",
    ),
    "one name twice": (helper("dates/a.go"), helper(NEW), f"defined_twice clamp {NEW}"),
}
FINE = {
    "a move within the package": (
        {ADD: None, CART: ("type Base", "func (c *Cart) Add(item string) {}\n\ntype Base")},
        line('basket.Add("")'),
    ),
    "a local variable": (
        RENAMED,
        {NEW: "package dates\n\nfunc f() {\n\tfor _, Parse := range all {\n\t\tParse()\n\t}\n}\n"},
    ),
    "another type's method": ({ADD: ("Add", "Put")}, line('other.Add("")')),
    "a result that is ignored": ({ADD: ("string) {}", "string) error { return nil }")}, line('basket.Add("")')),
    "a file for each platform": (helper("dates/a_linux.go"), helper("dates/a_windows.go")),
    "build constraints": (
        helper("dates/a.go", "//go:build x\n\npackage dates"),
        helper(NEW, "//go:build !x\n\npackage dates"),
    ),
    "an external test": (helper("dates/a.go"), helper("dates/a_test.go", "package dates_test")),
    "a function that moves into its only user": (
        {
            DATES: (
                "func Today() int {\n    return 1\n}\n",
                "",
                "[]string {\n",
                "[]string {\n    Today := 1\n    _ = 0\n",
            )
        },
        {DATES: ('"-")\n', '"-")\n    _ = Today\n')},
    ),
    "a file that both move": ({ADD: None, "dates/add.go": BASE[ADD]},) * 2,
    "the same file on both sides": (helper(NEW), helper(NEW)),
}


@pytest.mark.parametrize("case", BREAKS)
def test_a_merge_that_breaks_is_foreseen(merged, case):
    left, right, expected = BREAKS[case]
    assert merged(BASE, left, right) == [expected]


@pytest.mark.parametrize("case", FINE)
def test_a_merge_that_builds_or_cannot_be_resolved_raises_nothing(merged, case):
    assert merged(BASE, *FINE[case]) == []
