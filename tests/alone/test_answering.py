"""Which card `accept` and `dismiss` answer, and what they say of it."""

from tests.support.commands import podmate, refusal
from tests.support.repos import numbered


def test_with_no_id_it_answers_this_worktrees_card(origin):
    function = "def run():\n" + "".join(f"    step({number})\n" for number in range(20))
    me = origin.found({"run.py": function, "app.txt": numbered()}).clone("me")
    one, two, three, four = (me.worktree(name) for name in ("one", "two", "three", "four"))
    three.replace("run.py", "step(3)", "early()"), four.replace("run.py", "step(15)", "late()")
    podmate("status", cwd=me.root)
    # What is worse gets a card of its own, however soon it comes.
    one.line(10, "one"), two.line(10, "two")
    assert "more than one card" in refusal("accept", cwd=me.root)
    assert "two is kept" in podmate("accept", "--keep", "theirs", cwd=one.root).stdout
    assert "one is kept" in podmate("accept", "--keep", "mine", cwd=one.root).stdout
    assert "run.py" in podmate("dismiss", cwd=four.root).stdout


def test_a_card_among_three_shows_every_plan_that_its_answer_recorded(me):
    trees = [me.worktree(name).line(10, name) for name in ("one", "two", "three")]
    for command in ("accept", "status"):
        assert podmate(command, cwd=trees[0].root).stdout.count("The plan, from") == 3
