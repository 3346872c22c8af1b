"""Cards, lessons and `status` from the command line, in real checkouts."""

from msgspec.structs import replace

from tests.support.commands import json_lines, wait_for
from tests.support.crowd import send
from tests.support.given import edit, report, reported
from tests.support.repos import numbered


def test_a_choice_covers_the_card_counts_once_and_is_forgotten_at_once(team, origin):
    paths = [f"{name}.txt" for name in "abcd"]
    repos = origin.pair(dict.fromkeys(paths, numbered()))
    alice, bob = (team.join(name, repo) for name, repo in zip(("alice", "bob"), repos, strict=True))
    for member in (alice, bob):
        for path in paths:
            member.repo.line(10, member.name, path)
        member.run("watch", "--once")
    cards, api = wait_for(lambda: team.found("interventions")), team.api("bob")

    said = bob.run("accept", "--owner", "bob", "--action", "hand_over").stdout
    assert "Learned: bob owns a.txt. Next time: leave it to the owner. The same for 3 more files." in said
    first, *rest = json_lines(alice.run("lessons", "--json").stdout)
    assert alice.run("forget", first["id"], "--only").stdout == f"Forgot {first['id']}.\n"
    assert api.delete(f"/v1/lessons/{rest[0]['id']}?only=maybe").status_code == 400
    assert "and 2 more lessons" in alice.run("forget", rest[0]["id"]).stdout
    assert api.get("/v1/lessons").json() == []

    for card in cards[1:]:
        api.post(f"/v1/interventions/{card['id']}/outcome", json={"answer": "dismissed"}).raise_for_status()
    totals = team.found("team_model")[0]["totals"]
    assert (totals["interventions"], totals["accepted"], totals["dismissed"]) == (1, 0, 1)


def test_status_names_the_worktrees_of_each_collision(team, origin):
    alice = team.join("alice", origin.found().clone("alice"))
    trees = [alice.repo.worktree(name).line(10, name) for name in ("one", "two", "three")]
    alice.run("watch", "--once")
    wait_for(lambda: len(team.found("interventions")) == 3)
    rows = [line for line in alice.run("status").stdout.splitlines() if line.startswith("  critical")]
    assert len(set(rows)) == 3
    assert [sum(f"alice ({tree.root.name})" in row for row in rows) for tree in trees] == [2, 2, 2]


def test_status_is_not_clear_while_a_file_or_a_checkout_could_not_be_compared(team, pair):
    alice, huge = pair[0], {"form": "unknown"}
    cut = report(1, edit(1, "his", **huge))
    cut = replace(cut, work=replace(cut.work, checkout=replace(cut.work.checkout, notes=("Too many files.",))))
    send(team, [reported("alice", report(1, edit(1, "hers", **huge))), reported("bob", cut)])
    assert alice.status()["uncompared"] == {"files": 1, "checkouts": 1, "behind": None}
    assert "No collisions found, but 1 file could not be compared and 1 checkout has" in alice.run("status").stdout
