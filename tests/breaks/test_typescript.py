import pytest

BASE = {
    "tsconfig.json": '{ // aliases\n"compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["src/*"]},},}',
    "src/index.ts": 'export * from "./dates"\nexport * from "./money"\nexport { Cart as Basket } from "./cart"\n',
    "src/dates.ts": """
        export function parseDate(text: string, strict?: boolean) {
          return text.split("-")
        }

        export const today = () => 1

        export interface Range {
          first: number
          last: number
        }
    """,
    "src/money.ts": "export default function total(items: number[]) {\n  return items.length\n}\n",
    "src/cart.ts": """
        export class Cart {
          constructor(private owner: string) {}

          add(item: string) {
            return [item]
          }

          size() {
            return 0
          }
        }
    """,
    "src/views.tsx": """
        import { parseDate } from "./dates"
        import * as shop from "."

        export const show = (text: string) => parseDate(text)

        export function handle(request: any, basket?: shop.Basket) {
          const start = 1
          return <div>{start}</div>
        }
    """,
    "lib/old.js": "function tax(sum) {\n  return sum\n}\n\nexports.round = function () {}\n\nexports.tax = tax\n",
    "lib/rates.js": "const low = 1\nconst high = 2\n\nmodule.exports = { low, high }\n",
}
DATES, CART, VIEWS, MONEY, NEW = "src/dates.ts", "src/cart.ts", "src/views.tsx", "src/money.ts", "src/new.ts"
RENAMED = {DATES: ("parseDate", "parseDay"), VIEWS: ("parseDate", "parseDay")}
MOVED = {
    DATES: ("export const today = () => 1\n", ""),
    MONEY: ("export default", "export const today = () => 1\nexport default"),
}


def line(code):
    return {VIEWS: ("  const start = 1\n", f"  const start = 1\n  {code}\n")}


BREAKS = {
    "the same import in two places": (
        {VIEWS: ("import { parseDate }", 'import total from "./money"\nimport { parseDate }')},
        {VIEWS: ('from "."\n', 'from "."\nimport total from "./money"\n')},
        f"defined_twice total {VIEWS}",
    ),
    "a parameter that is taken apart": (
        {DATES: ("last:", "end:")},
        line("const size = ({ last = 1 }: shop.Range) => last"),
        f"renamed_name Range.last {VIEWS}",
    ),
    "an object of a declared type": (
        {DATES: ("last:", "end:")},
        line("const range: shop.Range = { first: 1, last: 2 }"),
        f"renamed_name Range.last {VIEWS}",
    ),
    "an old import": (RENAMED, line("parseDate('')"), f"renamed_name parseDate {VIEWS}"),
    "a barrel": (RENAMED, line("shop.parseDate('')"), f"renamed_name parseDate {VIEWS}"),
    "destructuring": (RENAMED, line("const { parseDate: p } = shop"), f"renamed_name parseDate {VIEWS}"),
    "a path alias": (RENAMED, {NEW: 'import { parseDate as p } from "@/dates"\n'}, f"renamed_name parseDate {NEW}"),
    "a new re-export": (RENAMED, {NEW: 'export { parseDate } from "./dates.js"\n'}, f"renamed_name parseDate {NEW}"),
    "a moved function": (MOVED, {NEW: 'import { today } from "./dates"\n'}, f"moved_name today {NEW}"),
    "a lost export": ({DATES: ("export const", "const")}, line("shop.today()"), f"unexported_name today {VIEWS}"),
    "a lost default": (
        {MONEY: ("export default", "export")},
        {NEW: 'import t from "./money"\n'},
        f"unexported_name default {NEW}",
    ),
    "a method": ({CART: ("add(", "put(")}, line("basket?.add('')"), f"renamed_name Cart.add {VIEWS}"),
    "an item of an array": (
        {CART: ("add(", "put(")},
        line("let all: shop.Basket[]; for (const one of all) one.add('')"),
        f"renamed_name Cart.add {VIEWS}",
    ),
    "this": ({CART: ("add(", "put(")}, {CART: ("return 0", "return this.add('')")}, f"renamed_name Cart.add {CART}"),
    "a property": (
        {DATES: ("  last: number\n", "")},
        line("let r: shop.Range; r.last"),
        f"removed_name Range.last {VIEWS}",
    ),
    "a required parameter": (
        {DATES: ("strict?", "strict")},
        line("parseDate('')"),
        f"changed_signature parseDate {VIEWS}",
    ),
    "another type": (
        {DATES: ("text: string", "text: number")},
        line("parseDate('')"),
        f"changed_signature parseDate {VIEWS}",
    ),
    "a constructor": (
        {CART: ("owner: string", "owner: string, id: number")},
        line("new shop.Basket('')"),
        f"changed_signature Cart {VIEWS}",
    ),
    "one name twice": (
        {DATES: ("export function", "const DAY = 1\nexport function")},
        {DATES: ("  last: number\n}", "  last: number\n}\nconst DAY = 2")},
        f"defined_twice DAY {DATES}",
    ),
    "CommonJS by name": (
        {"lib/old.js": ("exports.tax = tax\n", "")},
        {"lib/new.js": "require('./old').tax(1)\n"},
        "unexported_name tax lib/new.js",
    ),
    "CommonJS by object": (
        {"lib/rates.js": ("low, high", "low")},
        {"lib/new.js": "const { high } = require('./rates')\n"},
        "unexported_name high lib/new.js",
    ),
}
FINE = {
    "a value whose class is tested": ({CART: ("add(", "put(")}, line("if (basket instanceof Other) basket.add('')")),
    "a move within a barrel": (MOVED, line("shop.today()")),
    "a module that becomes a folder": (
        {DATES: None, "src/dates/index.ts": BASE[DATES]},
        {NEW: 'import { today } from "./dates"\n'},
    ),
    "a parameter": (RENAMED, line("request.map(({ parseDate }) => parseDate())")),
    "a key": (RENAMED, line("request({ parseDate: 1 }).parseDate()")),
    "a default value": ({DATES: ("() => 1", "(zone = 0) => 1")}, line("shop.today()")),
    "an overload": (
        {CART: ("  add(item: string) {", "  add(item: string): void\n  add(item: string, n: number) {")},
        line("basket.add('')"),
    ),
    "JavaScript takes any call": (
        {"lib/old.js": ("tax(sum)", "tax(sum, rate)")},
        {"lib/new.js": "require('./old').tax(1)\n"},
    ),
    "exports that are computed": (
        {"lib/rates.js": ("{ low, high }", "make(low)")},
        {"lib/new.js": "require('./rates').high\n"},
    ),
}


@pytest.mark.parametrize("case", BREAKS)
def test_a_merge_that_breaks_is_foreseen(merged, case):
    left, right, expected = BREAKS[case]
    assert merged(BASE, left, right) == [expected]


@pytest.mark.parametrize("case", FINE)
def test_a_merge_that_builds_or_cannot_be_resolved_raises_nothing(merged, case):
    assert merged(BASE, *FINE[case]) == []


def test_a_key_of_a_constant_object_is_a_name(merged):
    table = "export const Routes = {\n  home: '/',\n  cart: 1,\n}%s\n"
    use = {NEW: 'import { Routes } from "./routes"\nRoutes.cart\n'}
    renamed, removed = ({"src/routes.ts": edit} for edit in (("cart:", "basket:"), ("  cart: 1,\n", "")))
    assert merged({"src/routes.ts": table % ""}, renamed, use) == [f"renamed_name Routes.cart {NEW}"]
    assert merged({"src/routes.ts": table % " as const"}, removed, use) == [f"removed_name Routes.cart {NEW}"]
    assert merged({"src/routes.ts": table % ""}, removed, use) == []
