"""A MongoDB replica set of three."""

import asyncio
import os
from contextlib import suppress

from pymongo import AsyncMongoClient, MongoClient
from pymongo.errors import PyMongoError

from podmate.server.local.supervisor import Child
from podmate.server.programs.find import MONGOD, find

PORT = 27017

_OPTIONS = (
    *("--dbpath=.", "--quiet", "--nounixsocket", "--replSet=podmate", "--oplogSize=200"),
    "--wiredTigerCacheSizeGB=0.25",
    "--wiredTigerEngineConfigString=log=(file_max=8MB,prealloc=false)",
    "--setParameter=diagnosticDataCollectionEnabled=false",
)
# Sooner than by default, so that more faults fit into a run.
_SETTINGS = {"electionTimeoutMillis": 5000, "heartbeatIntervalMillis": 1000, "heartbeatTimeoutSecs": 3}


class ReplicaSet:
    def __init__(self, machines):
        self.machines = [machines.add(f"mongo-{number}") for number in (1, 2, 3)]
        # It says nothing of concerns or timeouts, which are Podmate's to get right.
        self.address = f"mongodb://{','.join(one.address for one in self.machines)}/?replicaSet=podmate"

    def prepare(self):
        """The processes to start. The last makes the set of them."""
        env = {"GLIBC_TUNABLES": os.environ.get("GLIBC_TUNABLES", "glibc.pthread.rseq=1")}
        children = []
        for one in self.machines:
            command = [*one.inside, str(find(MONGOD)), *_OPTIONS, f"--bind_ip={one.address}"]
            children.append(Child(one.name, command, one.disk, env, lambda one=one: one.accepts(PORT)))
        children[-1].set_up = self._initiate
        return children

    async def leader(self, random):
        """The primary's name, once no other takes itself for that."""
        states = zip(self.machines, await self._states(), strict=True)
        primaries = [one.name for one, state in states if state.get("isWritablePrimary")]
        return len(primaries) == 1 and primaries[0]

    async def is_whole(self):
        states = await self._states()
        return [sum(one.get(role, 0) for one in states) for role in ("isWritablePrimary", "secondary")] == [1, 2]

    def _initiate(self):
        if not all(one.accepts(PORT) for one in self.machines):
            return False
        members = [{"_id": number, "host": f"{one.address}:{PORT}"} for number, one in enumerate(self.machines)]
        with MongoClient(self.machines[0].address, directConnection=True) as mongo:
            mongo.admin.command("replSetInitiate", {"_id": "podmate", "members": members, "settings": _SETTINGS})
        return True

    async def _states(self):
        async def state(machine):
            with suppress(PyMongoError):
                async with AsyncMongoClient(machine.address, directConnection=True, timeoutMS=2000) as mongo:
                    return await mongo.admin.command("hello")
            return {}

        return await asyncio.gather(*map(state, self.machines))
