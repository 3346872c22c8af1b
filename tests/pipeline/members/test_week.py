"""A team's week, acted out in real checkouts under running sidecars, through the real pipeline.

Eight members, of whom hana runs four agents in worktrees. A night is the settle time running out.
"""

import pytest

from connectors.gateway.links import Links, workspace_id
from connectors.git.personal_settings import PersonalFiles
from connectors.git.plumbing.repository import locate, worktrees
from connectors.sidecar.worktree import Follower
from schemas.codec import convert
from schemas.domain.collisions import Intervention
from schemas.topics import INTERVENTIONS
from tests.support.commands import wait_for
from tests.support.office import age, backdated
from tests.support.repos import KEYED, merged_by_git, numbered

NAMES = ("ana", "ben", "cleo", "dev", "eli", "fay", "gus", "hana")
PATHS = ("cart", "tax", "mail", "login", "search", "stock", "api", "jobs", "old", "spike", "diary", "CHANGELOG.md")
STYLED = [f"ui/{number:02}.css" for number in range(12)]


class Week:
    def __init__(self, team, origin):
        self.team, self.origin, self.expected = team, origin, {name: [] for name in NAMES}
        origin.found({path: numbered() for path in (*PATHS, *STYLED)})
        origin.seed.branch("release/1.0").line(35, "1.0", "tax").commit().git("push", "-q", "origin", "HEAD")
        origin.seed.git("switch", "-q", "main")
        self.members = {name: team.join(name, origin.clone(name).branch(name)) for name in NAMES}
        for name, member in self.members.items():
            member.repo.git("config", "user.email", f"{name}@example.com")
        team.server.run("settings", team.pod, "--settle", 2, "--together", 600)
        self.sidecars = {name: member.start("watch", "--json", "--no-notify") for name, member in self.members.items()}
        self.seen(*NAMES)

    def seen(self, *names):
        """Waits until the pod has these members' work as it is now."""
        for member in map(self.members.get, names):
            common_dir = locate(member.repo.root).common_dir
            personal, machine = PersonalFiles(member.home, common_dir).read, Links(member.home).machine()
            expected = {
                f"{member.name}/{workspace_id(machine, root)}": _outline(Follower(root, KEYED, personal).read())
                for root in worktrees(common_dir)
            }
            wait_for(lambda member=member, expected=expected: self._stored(member.name) == expected)

    def _stored(self, name):
        return {
            state["workspace"]: (
                [state[field] for field in ("branch", "head", "tip", "target")],
                [one["branch"] for one in state.get("parked", ())],
                state["changed_files"],
            )
            for state in self.team.found("engineer_states", member=name, status="active")
        }

    def planted(self, left, right, path, *told):
        """Git agrees that it is a conflict, and each of these people hears of it before anything else happens."""
        assert path in merged_by_git(left, right)
        for name in told:
            self.expected[name].append(path)
            wait_for(lambda name=name: len(self.sidecars[name].lines()) >= len(self.expected[name]))

    def night(self):
        wait_for(lambda: not self.team.found("collisions", status="settling"))
        assert self.shown() == self.expected

    def shown(self):
        return {name: [card["path"] for card in sidecar.lines()] for name, sidecar in self.sidecars.items()}

    def standing(self, path):
        found = self.team.found("collisions", path=path, status="open")
        return sorted((one["severity"], one["held"] or "landed" * one["landed"]) for one in found)


def _outline(work):
    checkout = work.checkout
    return (
        [checkout.branch, checkout.head, checkout.tip, checkout.target],
        [one.checkout.branch for one in work.parked],
        [file.path for file in work.changes.files if file.status != "undone"],
    )


@pytest.mark.long
def test_each_person_is_interrupted_once_for_each_real_conflict_and_for_nothing_else(server, team, origin):
    week = Week(team, origin)
    ana, ben, cleo, dev, eli, fay, gus, hana = (member.repo for member in week.members.values())
    run = {name: member.run for name, member in week.members.items()}
    agents = [hana.worktree(f"agent-{number}", start="origin/main") for number in range(4)]

    # Monday: a formatter meets two people's work. It may take as long as it likes on a busy machine.
    for path in STYLED[:6]:
        eli.line(5, "eli", path)
    for path in STYLED[6:]:
        fay.line(5, "fay", path)
    week.seen("eli", "fay", "hana")
    for path in STYLED:
        dev.write(path, numbered().upper())
    week.planted(dev, eli, STYLED[0], "dev", "eli")
    week.planted(dev, fay, STYLED[6], "fay")
    wait_for(lambda: len(team.found("interventions")) == len(STYLED))
    # From here on, days pass in seconds, so nothing is one cause for being close in time.
    server.run("settings", team.pod, "--together", 0)
    for repo in (dev, eli, fay):
        repo.git("checkout", "-q", "--", "ui")
    # Two people meet in one line, and a third joins them. Everyone writes in the changelog.
    ana.line(10, "ana", "cart").line(1, "ana", "CHANGELOG.md").commit()
    ben.line(10, "ben", "cart").line(1, "ben", "CHANGELOG.md").commit()
    week.planted(ana, ben, "cart", "ana", "ben")
    cleo.line(10, "cleo", "cart").line(1, "cleo", "CHANGELOG.md").commit()
    week.planted(cleo, ana, "cart", "cleo")
    week.seen(*NAMES)
    week.night()

    # Tuesday: gus reviews ana's branch, which she amends. Ben parks his for a fix, and cleo stashes.
    ana.git("push", "-q", "origin", "ana")
    gus.git("fetch", "-q")
    gus.git("switch", "-q", "ana")
    week.seen("gus")
    ana.replace("cart", "ana", "ana, amended").git("commit", "-qa", "--amend", "--no-edit")
    ana.git("push", "-qf", "origin", "ana")
    ben.branch("hotfix", "origin/main").line(3, "ben", "mail").commit()
    cleo.line(20, "cleo", "login")
    dev.line(20, "dev", "login")
    week.planted(cleo, dev, "login", "cleo", "dev")
    cleo.git("stash", "-q")
    week.seen("ana", "ben", "cleo", "dev")
    week.night()
    assert week.standing("cart") == [("critical", ""), *[("info", "parked")] * 2, *[("info", "review")] * 3]
    assert week.standing("login") == [("info", "parked")]

    # Wednesday: both come back, and ana lands. Eli backports fay's fix. Two agents collide, and one with gus.
    ben.git("switch", "-q", "ben")
    cleo.git("stash", "pop", "-q")
    gus.git("switch", "-q", "gus")
    week.seen("ben", "cleo", "gus")
    ana.git("push", "-q", "origin", "HEAD:main")
    fay.line(8, "the fix", "tax").commit()
    eli.branch("backport", "origin/release/1.0")
    week.seen("ana", "fay", "eli")
    eli.line(8, "the fix, adapted", "tax").commit()
    agents[0].line(4, "one way", "search")
    agents[1].line(4, "another", "search")
    week.planted(agents[0], agents[1], "search", "hana")
    agents[2].line(6, "agent", "stock").commit()
    gus.line(6, "gus", "stock")
    week.planted(agents[2], gus, "stock", "hana", "gus")
    week.seen("eli")
    week.night()
    assert week.standing("cart") == [("critical", ""), ("critical", "landed"), ("critical", "landed")]
    assert week.standing("tax") == [("info", "other_target")]

    # Thursday: ben fetches and later rebases. Dev pauses for lunch, fay mutes a spike, and gus keeps a path private.
    ben.git("fetch", "-q")
    week.seen("ben")
    ben.git("rebase", "-q", "-X", "ours", "origin/main")
    run["dev"]("pause")
    run["fay"]("mute", "--branch", "agent-3")
    run["gus"]("ignore", "diary")
    gus.line(1, "private", "diary")
    fay.line(1, "fay", "diary").line(9, "fay", "spike")
    agents[3].line(9, "a spike", "spike")
    week.planted(agents[3], fay, "spike", "hana")
    week.seen("ben", "fay", "gus")
    week.night()
    run["dev"]("resume")
    week.seen("dev")

    # Friday: a forgotten worktree turns up, main moves under gus, and an agent's worktree is removed.
    forgotten = origin.clone("forgotten").branch("old-idea").line(2, "long ago", "old")
    forgotten.git("commit", "-qam", "old", env=backdated(30))
    age(forgotten.root / "old", 30)
    run["eli"]("join", team.invite("eli"), cwd=forgotten.root)
    run["eli"]("watch", "--once", cwd=forgotten.root)
    ana.line(2, "today", "old")
    gus.line(7, "gus", "api")
    origin.seed.git("pull", "-q", "origin", "main")
    origin.seed.line(7, "an outsider", "api")
    origin.land()
    gus.git("fetch", "-q")
    week.planted(gus, origin.seed, "api", "gus")
    hana.git("worktree", "remove", agents[2].root)
    week.seen("ana", "hana")
    wait_for(lambda: week.standing("old") == [("info", "dormant")] and week.standing("stock") == [("info", "parked")])
    week.night()

    assert (week.standing("diary"), week.standing("login")) == ([], [("critical", "")])
    wait_for(lambda: len(server.records(INTERVENTIONS, team.pod)) == len(team.found("interventions")))
    published = [convert(record, Intervention) for record in server.records(INTERVENTIONS, team.pod)]
    assert {name: [card.path for card in published if card.interrupts(name)] for name in NAMES} == week.expected
    before = server.dump(team.pod)
    server.run("rebuild")
    assert server.dump(team.pod) == before
