"""`podmate rebuild`, killed outright after its Nth write to Mongo: `doomed_rebuild.py N`.

A kill by the clock would nearly always find it still reading the log, where there is nothing to break.
"""

import os
import signal
import sys
import time

from pymongo import monitoring

from podmate.__main__ import main

WRITES = ("insert", "update", "delete")


class Fuse(monitoring.CommandListener):
    def __init__(self, writes):
        self.writes = writes

    def started(self, event):
        if event.command_name in WRITES:
            print(time.strftime("%X"), event.command_name, event.command[event.command_name], flush=True)

    def succeeded(self, event):
        self.writes -= event.command_name in WRITES and event.database_name == "podmate"
        if self.writes == 0:
            os.kill(os.getpid(), signal.SIGKILL)

    def failed(self, event):
        pass


if __name__ == "__main__":
    monitoring.register(Fuse(int(sys.argv[1])))
    sys.argv[1:] = ["rebuild"]
    main()
