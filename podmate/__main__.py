"""The `podmate` command's entry. Hooks and a repeated `check` go past its machinery, which is slow to import."""

import gc
import os
import sys

_FOR_PEOPLE = ("--install", "--uninstall", "--help", "-h")


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        # Names meet those in settings, in agents' calls and on teammates' machines, which are all UTF-8. Python
        # chooses how to read names as it starts, and only then.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    arguments = sys.argv[1:]
    at_terminal = sys.stdin is not None and sys.stdin.isatty()
    if arguments[:1] == ["hook"] and not at_terminal and not any(word in _FOR_PEOPLE for word in arguments):
        gc.disable()
        from podmate.laptop.hooks.call import run

        # Even a usage error ends quietly, since exit code 2 would block the agent's edit.
        run(arguments[1] if len(arguments) == 2 or arguments[1:2] == ["pre-push"] else "")
        gc.freeze()
    else:
        if arguments[:1] == ["check"]:
            # The process is brief, and most of it is importing, which makes no garbage.
            gc.disable()
            if {*arguments[1:]} <= {"--local", "--json"}:
                _exit_if_answered("--local" in arguments, "--json" in arguments)
        from podmate.cli import main as command_line

        command_line.main()


def _exit_if_answered(local: bool, as_json: bool) -> None:
    from podmate.laptop.answers.kept import kept_answer, printed
    from podmate.laptop.answers.question import question_for

    if (question := question_for(local, as_json)) is None:
        return
    if (answer := kept_answer(question)) is None:
        from podmate.laptop.answers.asking import answer_from_watch

        try:
            answer = answer_from_watch(question)
        except KeyboardInterrupt:
            sys.exit(130)
    if answer and printed(answer):
        # Nothing is left to flush or close, and Python's own ending takes as long as the rest.
        os._exit(answer[0])


if __name__ == "__main__":
    main()
