"""How `check`, `order`, `status`, `diff` and `backtest` tell of the same change, with no server."""

import json

from podmate.laptop.comparing.check import check
from podmate.laptop.comparing.naming import named
from podmate.laptop.comparing.order import landing_order
from podmate.laptop.comparing.pushed import Scope
from tests.duplicates.changes import SHOP, fix, fix_otherwise, retry
from tests.support.commands import json_lines, podmate, refusal


def order(repo):
    return [(step.branch, step.same_as) for step in landing_order(named((), repo.root, alone=True)).steps]


def test_check_says_it_on_the_conflicts_line_and_backtest_on_every_line(trees, tmp_path):
    ours, theirs = fix(trees[0]), fix_otherwise(trees[1])
    (line,) = json_lines(podmate("check", "--json", cwd=ours.root, code=1).stdout)
    assert (line["conflict"], line["duplicate"]) == (True, True) and "`podmate diff`" in line["message"]
    left = ours.commit("Coupons").git("rev-parse", "HEAD")
    pairs = tmp_path / "pairs.jsonl"
    rights = [theirs.snapshot(), "main"]
    theirs.git("checkout", "-q", "."), theirs.commit("Start").git("cherry-pick", left)
    pairs.write_text("".join(json.dumps({"left": left, "right": one}) + "\n" for one in (*rights, "theirs")))
    lines = json_lines(podmate("backtest", ours.root, "--pairs", pairs, "--json").stdout)
    assert [line["duplicate"] for line in lines] == [True, False, False]


def test_order_lands_one_of_two_that_git_would_merge_and_follows_the_plan_and_the_verdict(trees):
    ours, theirs = retry(trees[0], "shop/retry.py"), retry(trees[1], "shop/net.py")
    theirs.write("shop/empty.py", "\n")
    assert "ours and theirs: They look like the same change" in podmate("check", cwd=ours.root).stdout
    assert order(ours) == [("ours", []), ("theirs", ["ours"])]
    (card,) = json_lines(podmate("watch", "--once", "--json", cwd=ours.root).stdout)
    shown = podmate("diff", card["id"], cwd=ours.root).stdout
    assert "+def retry_with_backoff" in shown and "shop/empty.py" in shown
    assert "either --keep or --first" in refusal("accept", "--keep", "mine", "--first", "ours", cwd=ours.root)

    assert "theirs is kept" in podmate("accept", "--keep", "theirs", cwd=ours.root).stdout
    assert order(ours) == [("theirs", []), ("ours", ["theirs"])]
    podmate("dismiss", card["id"], "--verdict", "distinct", cwd=theirs.root)
    assert order(ours) == [("ours", []), ("theirs", [])]
    assert check(named((), ours.root)).collisions == []


def test_check_has_ones_own_squash_only_as_info(trees):
    fix(trees[0]).commit("Coupons")
    trees[1].git("merge", "-q", "--squash", "ours")
    assert {one.severity for one in check(named((), trees[0].root)).collisions} == {"info"}


def test_keeping_one_answers_the_whole_card_and_a_refusal_speaks_of_keeping(trees):
    ours, _ = fix(trees[0]), fix_otherwise(trees[1])
    card = json_lines(podmate("watch", "--once", "--json", cwd=ours.root).stdout)[0]["id"]
    for options in (["nobody"], [""], ["mine", "--not-real"]):
        assert "keep" in refusal("accept", card, "--keep", *options, cwd=ours.root).lower()
    podmate("accept", card, "--keep", "mine", cwd=ours.root)
    (status,) = json_lines(podmate("status", "--json", cwd=ours.root).stdout)
    assert not status.get("interventions") and len(status["answered"]) == 2


def test_a_pushed_branch_is_compared_in_all_its_files(origin):
    alice, bob = origin.pair(SHOP)
    retry(fix(alice), "shop/retry.py").commit("Coupons").git("push", "-q", "origin", "alice")
    retry(fix_otherwise(bob), "shop/net.py").git("fetch", "-q")
    for _ in ("read", "from the cache"):
        (conflict,) = check(named((), bob.root), Scope(everything=True)).collisions
        assert conflict.sides[0].checkout == "origin/alice" and conflict.alike.why.endswith("mostly the same words")


def test_status_order_and_diff_name_the_commit_on_main(origin):
    ours = fix_otherwise(origin.found(SHOP).clone("ours").branch("ours"))
    fix(origin.seed), origin.land("Ignore expired coupons"), ours.git("fetch", "-q")
    commit = origin.seed.git("rev-parse", "HEAD")[:12]
    assert order(ours) == [("ours", ["origin/main"])]
    assert f"origin/main seems to have the same change, as commit {commit}" in podmate("status", cwd=ours.root).stdout
    assert "has landed already" in podmate("accept", "--keep", "theirs", cwd=ours.root, code=2).stderr
    shown = podmate("diff", cwd=ours.root).stdout
    assert commit in shown and "+        if coupon and not coupon.expired:" in shown


def test_order_lands_both_of_two_that_are_only_a_little_alike(trees):
    ours, theirs = retry(trees[0], "shop/retry.py"), retry(trees[1], "shop/net.py")
    theirs.replace("shop/net.py", "gave up after every attempt", "the host is unreachable")
    assert [(one.kind, one.severity) for one in check(named((), ours.root)).collisions] == [("duplicate", "info")]
    assert order(ours) == [("ours", []), ("theirs", [])]


def test_squashing_a_pushed_branch_onto_the_main_branch_interrupts_no_one(origin):
    alice, bob = origin.pair(SHOP)
    alice.git("config", "user.name", "Alice")
    retry(fix(alice), "shop/retry.py").commit("Coupons").git("push", "-q", "origin", "alice")
    bob.git("fetch", "-q"), bob.git("switch", "-q", "main"), bob.git("merge", "-q", "--squash", "origin/alice")
    assert podmate("watch", "--once", "--json", cwd=bob.root).stdout == ""
    assert {one.severity for one in check(named((), bob.root), Scope(everything=True)).collisions} == {"info"}
