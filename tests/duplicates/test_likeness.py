"""What counts as the same change, and what only explains a likeness."""

import random

import pytest

from connectors.git.keyed_hashes import Keyed
from connectors.git.personal_settings import Personal
from connectors.git.plumbing.repository import locate
from connectors.git.plumbing.scratch_diff import Edit
from connectors.git.sketches.marks import marks_of
from connectors.git.work.reader import Reader
from connectors.git.work.worktrees import Checkouts
from connectors.sidecar.worktree import Follower
from podmate.laptop.comparing.check import check
from podmate.laptop.comparing.naming import Named
from schemas.codec import decode, encode
from schemas.domain.collisions import pair_of
from schemas.domain.sketches import Sketch, as_bits, likeness
from schemas.errors import Undecodable
from tests.duplicates.changes import CART, RETRY, SHOP, fix, fix_otherwise, retry
from tests.support.repos import KEYED, reported


def alike(*repos):
    """On which `check` and the reports must agree."""
    found = [one.kind for one in reported(*repos) if one.cause == "same_change" and not one.held]
    checked = check(Named(Checkouts.named([repo.root for repo in repos]))).collisions
    assert len(found) == len({pair_of(one) for one in checked if one.alike and not one.held})
    return found


def added(text, keyed=KEYED):
    return marks_of("a.py", b"", text.encode(), [Edit(1, 1, 1, text.count("\n") + 2)], keyed)


def test_one_fix_written_two_ways_is_the_same_change_and_two_edits_of_one_line_are_not(trees):
    ours, theirs = trees
    assert alike(fix(ours), fix_otherwise(theirs)) == ["duplicate"]
    theirs.write("shop/cart.py", CART.replace("coupon.discount", "rebate(member)"))
    assert alike(ours, theirs) == []


def test_two_new_functions_in_one_place_are_only_neighbours(trees):
    ours, theirs = trees
    ours.write("shop/cart.py", CART + RETRY)
    weigh = "def shipping_weight(parcels, packaging):\n    return packaging.tare + sum(one.grams for one in parcels)\n"
    theirs.write("shop/cart.py", CART + weigh)
    assert alike(ours, theirs) == []


def test_a_fix_of_one_operator_is_known_by_it(trees):
    assert alike(*(tree.replace("shop/cart.py", "amount -= ", "amount += ") for tree in trees)) == ["duplicate"]


def test_the_same_code_in_files_of_different_names_is_found(trees):
    assert alike(retry(trees[0], "shop/retry.py"), retry(trees[1], "lib/net.py", "retryWithBackoff")) == ["duplicate"]


def test_in_different_files_some_of_the_same_words_are_not_enough(trees):
    more = "jitter, ceiling, logger, metrics, clock, budget, queue, worker, socket, stream, buffer, window = settings\n"
    more += "parser, header, cookie, session, router, handler, schema, cursor = defaults\n"
    ours, theirs = retry(trees[0], "shop/retry.py"), trees[1].write("shop/net.py", RETRY + more)
    assert alike(ours, theirs) == []
    assert alike(ours, theirs.move("shop/net.py", "shop/retry.py")) == ["duplicate"]


def test_a_formatter_a_lock_file_and_a_changelog_leave_no_mark(trees):
    formatted = CART.replace("    ", "\t").replace('"', "'").replace("sum(item", "sum(\n\t\t\titem")
    for tree in trees:
        tree.write("shop/cart.py", formatted).write("uv.lock", RETRY).write("CHANGELOG.md", RETRY)
        tree.write("CHANGELOG-3.4.md", RETRY).write("shop/api_client.py", f"# @generated\n{RETRY}")
    assert trees[0].work().sketch == Sketch()
    assert alike(*trees) == []


def test_code_that_is_wrapped_before_an_operator_leaves_no_mark():
    old, new = b"def f(*args, key: str | None):", b"def f(\n    *args,\n    key: str\n    | None,\n):"
    assert not marks_of("a.py", old, new, [Edit(1, 2, 1, 6)], KEYED)
    assert marks_of("a.py", old, new.replace(b"|", b"&"), [Edit(1, 2, 1, 6)], KEYED)


@pytest.mark.parametrize(
    "notice",
    [
        "# Copyright Example\n#\n# Licensed under the Apache License, Version 2.0\n# without warranties\n",
        "// Copyright Example\n\n// Governed by a BSD-style\n// license that can be found here.\n\n",
        "/*\n * Copyright Example\n\n * Permission is hereby granted, free of charge\n */\n",
    ],
)
def test_a_new_files_licence_leaves_no_mark_and_other_comments_do(notice):
    assert added(notice + RETRY) == added(RETRY) != added(f"# Waits longer each time.\n{RETRY}")


def test_a_version_bump_leaves_no_mark_and_another_number_does(origin):
    files = {"package.json": '{\n  "version": "1.4.2",\n  "ratio": 1.4\n}\n', "VERSION": "1.4.2\n"}
    ours = origin.found(files).clone("ours").branch("ours")
    ours.replace("package.json", "1.4.2", "1.5.0-rc.1").write("VERSION", "1.5.0\n")
    assert ours.work().sketch == Sketch()
    assert ours.write("package.json", files["package.json"].replace("1.4\n", "1.5\n")).work().sketch.bits


def test_a_stack_is_left_out_and_two_branches_on_one_are_compared_in_what_they_added(origin):
    base = retry(origin.found(SHOP).clone("base").branch("base"), "shop/retry.py").commit("Retry")
    first, second = base.worktree("first"), base.worktree("second")
    fix(first), second.replace("shop/mail.py", "return letter", "return postman.deliver(letter)")
    assert alike(base, first, second) == []
    fix_otherwise(second.write("shop/mail.py", SHOP["shop/mail.py"]))
    assert alike(base, first, second) == ["duplicate"]


def test_a_cherry_pick_is_left_out_and_the_same_lines_typed_again_are_not(trees):
    ours, theirs = trees
    fix(ours).commit("Ignore expired coupons")
    theirs.commit("Start").git("cherry-pick", "ours")
    assert alike(ours, theirs) == []
    theirs.git("reset", "-q", "HEAD~")
    assert alike(ours, theirs.commit("Check the coupon")) == ["duplicate"]


def test_a_backport_is_left_out(origin):
    origin.found(SHOP)
    origin.seed.branch("release/1.0").write("VERSION", "1.0").commit().git("push", "-q", "origin", "release/1.0")
    alice, bob = origin.clone("alice").branch("alice"), origin.clone("bob").branch("bob", "origin/release/1.0")
    assert alike(fix(alice), fix_otherwise(bob)) == []


def test_the_main_branchs_commit_is_found_among_others_and_ones_own_is_not(origin):
    ours = origin.found(SHOP).clone("ours").branch("ours")
    retry(origin.seed, "shop/retry.py").replace("shop/cart.py", '", "', "separator"), origin.land("Other work")
    fix(ours).commit("Ignore expired coupons").git("fetch", "-q")
    assert alike(ours) == []
    fix_otherwise(origin.seed), origin.land("Check the coupon")
    commit = origin.seed.git("rev-parse", "HEAD")
    origin.seed.write("shop/cart.py", (origin.seed.root / "shop/cart.py").read_text() + RETRY), origin.land("More")
    ours.git("fetch", "-q")
    assert (alike(ours), ours.work().sketch.twin.commit) == (["main_duplicate"], commit[:12])

    ours.git("reset", "-q", "--hard", "origin/main")
    retry(ours, "shop/again.py").commit("Again")
    retry(origin.seed, "shop/again.py"), origin.land("Squashed")
    retry(ours, "shop/again.py", "retry_operation_after_delay").git("fetch", "-q")
    assert alike(ours) == []


def test_a_sketch_has_one_size_depends_on_the_key_and_has_nothing_of_a_private_path(trees):
    ours, _ = trees
    small = fix(ours).work().sketch
    large = retry(ours, "secret/retry.py").work().sketch
    assert small != large and len(small.bits) == len(large.bits) == 216
    assert Reader(locate(ours.root), KEYED, personal=Personal(ignore=(("secret/",),))).work().sketch == small
    assert not likeness(added(RETRY), added(RETRY, Keyed(b"another pod"))).is_alike


def test_a_running_sidecar_sketches_what_a_new_one_would(trees):
    ours, _ = trees
    follower = Follower(ours.root, KEYED)
    follower.read()
    for path, text in [("shop/mail.py", RETRY), ("shop/cart.py", CART + RETRY), ("shop/mail.py", SHOP["shop/mail.py"])]:
        ours.write(path, text), follower.saved(path)
        assert follower.read().sketch == ours.work().sketch != Sketch()


@pytest.mark.parametrize("size", [20, 200, 600, 5_000])
def test_unrelated_work_is_not_alike_however_large(size):
    chance = random.Random(size)
    texts = (" ".join("".join(chance.choices("abcdefghijklmnop", k=8)) for _ in range(size)) for _ in range(40))
    marks = [*map(added, texts)]
    assert not any(likeness(first, second).is_alike for first, second in zip(marks[::2], marks[1::2], strict=True))


def test_flips_lead_from_one_sketch_to_the_next_and_a_malformed_one_is_refused():
    before, after = (Sketch(as_bits(added(text))) for text in (RETRY, RETRY + "jitter"))
    assert before.flipped(flips := before.flips_to(after)) == after and len(flips) == 4
    assert before.flipped(before.flips_to(Sketch())) == Sketch()
    with pytest.raises(Undecodable):
        decode(encode({"bits": before.bits[1:]}), Sketch)
