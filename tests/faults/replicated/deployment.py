"""Puts each process of the deployment on its machine."""

from podmate.server.delivery.targets import Target, Targets
from podmate.server.programs.find import MONGOD, find
from podmate.settings import Servers
from tests.faults.cluster import Cluster, until
from tests.faults.plan import ALL_STAGES
from tests.faults.replicated.brokers import Brokers, java
from tests.faults.replicated.machines import Machines
from tests.faults.replicated.replica_set import ReplicaSet
from tests.support.services.outside import KEY, Receiver

GATEWAY_PORT, WEBHOOK_PORT = 8740, 8750


def install():
    """Before the run enters its namespaces, from which nothing can be downloaded."""
    java()
    find(MONGOD)


class Replicated(Cluster):
    stages = ALL_STAGES

    def start_services(self):
        for number in (1, 2):
            machine = self.machines.add(f"gateway-{number}")
            self.urls.append(url := f"http://{machine.address}:{GATEWAY_PORT}")
            listening = f"--host={machine.address}", f"--port={GATEWAY_PORT}"
            self._add(machine.name, "serve", *listening, f"--public-url={url}")
        for stage in 2 * self.stages:
            self.add_worker(stage)

    async def start_without_a_broker(self):
        """Kafka has stopped listing it by the time that Podmate creates its topics."""
        brokers, away = self.stores["kafka"], self.named("kafka")[-1]

        async def is_unlisted():
            return await brokers.listed() == len(brokers.machines) - 1

        self.hold_down(away)
        away.process.terminate()
        await until(is_unlisted, "Kafka to miss a broker")
        self.start_services()
        await self.ready(self.named("gateway"))
        self.bring_back(away)

    async def add_webhooks(self, backend, pods):
        """Plain HTTP goes only to loopback, so each deliver worker's machine gets a receiver."""
        delivered = []
        for worker in self.named("deliver"):
            receiver = self.machine_of(worker).call(Receiver, WEBHOOK_PORT)
            receiver.taken = delivered
        for pod in pods:
            target = Target(pod=pod, name="hook", kind="webhook", where="", url=receiver.url, secret=KEY)
            await Targets(backend.access.db).add(target, False)
        return delivered

    def machine_of(self, child):
        return self.machines.all[child.name]

    async def victim(self, target, random):
        """Of a store, the loss of a follower would ask nothing of Podmate."""
        if target not in self.stores:
            return await super().victim(target, random)
        name = await until(lambda: self.stores[target].leader(random), f"{target} to have a leader")
        return next(child for child in self.children if child.name == name)

    async def whole(self):
        await super().whole()
        for name, store in self.stores.items():
            await until(store.is_whole, f"every {name} replica to catch up")

    def _prepare_stores(self):
        self.machines = Machines(self.data)
        self.stores = {"kafka": Brokers(self.machines), "mongo": ReplicaSet(self.machines)}
        children = [child for store in self.stores.values() for child in store.prepare()]
        return children, Servers(*(store.address for store in self.stores.values()))

    def _place(self, name):
        machine = self.machines.all.get(name) or self.machines.add(name)
        return machine.inside, machine.disk
