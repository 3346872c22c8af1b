import random
from pathlib import Path

import pytest

from connectors.git.plumbing import contents, scratch_diff
from connectors.git.syntax.symbols import definitions, edited_definitions
from tests.support.repos import collisions, merged_by_git

# Each has two functions. The first holds ONE and TWO, the second THREE; START and END mark room for a new definition.
BODY = "{0}ONE(){1}\n{0}a(){1}\n{0}b(){1}\n{0}TWO(){1}\n"
CURLY = BODY.format("  ", ";")
LANGUAGES = {
    "a.py": (
        "class Cart:\n    x = 1\nSTART\n    def total(self):\n"
        + BODY.format("        ", "")
        + "\n    def other(self):\n        THREE()\n        c()\nEND",
        "    def fresh(self):\n        return {}\n",
        "Cart.",
    ),
    "a.js": (
        "START\nconst total = () => {\n" + CURLY + "};\nfunction other() {\n  THREE();\n}\nEND",
        "function fresh() {{ return {}; }}\n",
        "",
    ),
    "a.ts": (
        "export class Cart {\nSTART\n total(n: number): void {\n" + CURLY + " }\n other() {\n  THREE();\n }\nEND}\n",
        " fresh = (): number => {};\n",
        "Cart.",
    ),
    "a.tsx": (
        "START\nexport function total() {\n" + CURLY + " return <b/>;\n}\nfunction other() {\n  THREE();\n}\nEND",
        "const fresh = () => <i>{}</i>;\n",
        "",
    ),
    "a.go": (
        "package p\nSTART\nfunc (c *Cart) total() {\n" + CURLY + "}\nfunc (o Other) total() {\n  THREE()\n}\nEND",
        "func (c Cart) fresh() int {{ return {} }}\n",
        "Cart.",
    ),
    "a.rs": (
        "impl<T> Cart<T> {\nSTART\nfn total(&self) {\n" + CURLY + "}\nfn other() {\n  THREE();\n}\nEND}\n",
        "fn fresh() -> u8 {{ {} }}\n",
        "Cart.",
    ),
    "A.java": (
        "class Cart {\nSTART\nvoid total(int n) {\n" + CURLY + "}\nvoid total(String s) {\n  THREE();\n}\nEND}\n",
        "int fresh(int n{0}) {{ return {0}; }}\n",
        "Cart.",
    ),
    "a.rb": (
        "class Cart\nSTART\ndef total\n" + BODY.format("  ", "") + "end\ndef self.total\n  THREE()\nend\nENDend\n",
        "def fresh\n  {}\nend\n",
        "Cart.",
    ),
    "a.c": (
        "START\nstatic char *total(int n) {\n" + CURLY + "}\nvoid other(void) {\n  THREE();\n}\nEND",
        "int fresh(void) {{ return {}; }}\n",
        "",
    ),
    "a.cpp": (
        "namespace Cart {\nSTART\nint& total(int n) {\n" + CURLY + "}\nint& total(char *n) {\n  THREE();\n}\nEND}\n",
        "int fresh(int n{0}) {{ return {0}; }}\n",
        "Cart.",
    ),
}


def found(alice, bob):
    assert merged_by_git(alice, bob) == set()
    return [(one.severity, one.cause, one.symbols) for one in collisions(alice, bob)]


@pytest.mark.parametrize("path", LANGUAGES)
def test_the_same_function_is_a_warning_that_names_it(origin, path):
    source, _, owner = LANGUAGES[path]
    alice, bob = origin.pair({path: source.replace("START", "").replace("END", "")})
    alice.replace(path, "ONE", "hers"), bob.replace(path, "THREE", "his")
    assert found(alice, bob) == [("info", "same_file", ())]
    bob.replace(path, "TWO", "his")
    assert found(alice, bob) == [("warn", "same_function", (f"{owner}total",))]


@pytest.mark.parametrize("path", LANGUAGES)
def test_one_name_defined_in_two_places_is_a_warning(origin, path):
    source, fresh, owner = LANGUAGES[path]
    alice, bob = origin.pair({path: source.replace("START", "").replace("END", "")})
    alice.write(path, source.replace("START", fresh.format(1)).replace("END", ""))
    for number in (1, 2):
        bob.write(path, source.replace("START", "").replace("END", fresh.format(number)))
        assert found(alice, bob) == [("warn", "same_definition", (f"{owner}fresh",))]


def test_other_files_fall_back_to_lines(origin):
    alice, bob = origin.pair({"a.zig": LANGUAGES["a.c"][0]})
    assert found(alice.replace("a.zig", "ONE", "x"), bob.replace("a.zig", "TWO", "y")) == [("info", "same_file", ())]


def test_an_edit_made_by_both_is_no_reason_to_warn(origin):
    alice, bob = origin.pair({"a.c": LANGUAGES["a.c"][0].replace("START", "").replace("END", "")})
    alice.replace("a.c", "ONE", "same"), bob.replace("a.c", "ONE", "same").replace("a.c", "THREE", "his")
    assert found(alice, bob) == [("info", "same_file", ())]


def test_a_new_function_beside_a_changed_one_is_not_the_same_function(origin):
    alice, bob = origin.pair({"a.py": "def first():\n    ONE()\n    a()\n    b()\n"})
    alice.replace("a.py", "ONE", "hers"), bob.replace("a.py", "b()\n", "b()\n\n\ndef second():\n    pass\n")
    assert found(alice, bob) == [("info", "same_file", ())]


@pytest.mark.parametrize(
    ("path", "source", "names"),
    [
        ("a.py", "def outer():\n    def inner(): pass\n", ["outer"]),
        ("a.js", "it('a secret title', () => { function local() {} }); x['secret'] = () => 1", []),
        (
            "a.js",
            "module.exports = { run() {}, stop: function () {} }; a.b.c = function () {}",
            ["run", "stop", "a.b.c"],
        ),
        ("a.js", "(function () { function wrapped() {} })()", ["wrapped"]),
        ("a.go", "package p\nfunc init() {}\ntype T struct{}", ["T"]),
        ("a.cpp", "bool A::operator==(A a) { } template <class T> void B<T>::f() {}", ["A::operator==", "B::f"]),
        ("a.py", "def whole(): pass\ndef broken(:\n\0\xff", ["whole"]),
    ],
)
def test_only_names_count_as_definitions(path, source, names):
    assert [definition.name for definition in definitions(path, source.encode())] == names


@pytest.mark.parametrize("seed", range(20))
def test_parsing_only_the_edits_finds_what_a_whole_parse_does(seed):
    chance, old = random.Random(seed), Path(contents.__file__).read_bytes()
    lines = old.split(b"\n")
    for at in sorted(chance.sample([n for n, line in enumerate(lines) if line.startswith(b"    def ")], 3))[::-1]:
        lines[at:at] = chance.choice([[b"    def added_%d(self):" % at, b"        pass", b""], [b"        pass"]])
    new = b"\n".join(lines)
    (edits,) = scratch_diff.edits([(old, new)])
    whole, partial = definitions("a.py", new), edited_definitions("a.py", old, new, edits)
    at_edits = [one for one in whole if any(one.first < e.new_end and e.new_start <= one.last for e in edits)]
    assert set() < set(at_edits) <= set(partial) <= set(whole)
