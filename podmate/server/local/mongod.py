"""One mongod on a data folder. It listens on loopback only, and asks for a password."""

import os
import tempfile
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote

from podmate.server.local.apart import apart
from podmate.server.local.credentials import MONGO_READER, READER, SERVER, Passwords, passwords, write_login
from podmate.server.local.ports import LOOPBACK, accepts, free_port
from podmate.server.local.supervisor import Child, Supervisor
from podmate.server.programs.find import MONGOD, find, version_of
from schemas.codec import encode
from schemas.errors import PodmateError

_OPTIONS = (
    "--dbpath=db",
    "--quiet",
    "--nounixsocket",
    "--wiredTigerCacheSizeGB=0.25",
    "--setParameter=diagnosticDataCollectionEnabled=false",
    # Podmate's writes ask for the journal, which is then flushed at once.
    "--journalCommitInterval=500",
    # Otherwise each start takes 200 MB, which a disk that has just been full may not have.
    # And room for 33,000 sessions takes 58 MB of memory. A request needs one while it runs.
    "--wiredTigerEngineConfigString=log=(file_max=8MB,prealloc=false),session_max=8000",
    "--maxConns=4000",
)
# From this series on, MongoDB makes no index, however small, with less than 500 MB free.
_MINDS_THE_DISK = (7, 1)
# From this one on, it tunes how many operations may run at once, ten times a second.
_TUNES_ITSELF = (7, 0)


def prepare(data: Path) -> tuple[Child, str]:
    """The process to start, and its address with the server's password in it."""
    folder = data / "mongo"
    known = passwords(data)
    (folder / "db").mkdir(parents=True, exist_ok=True)
    command = _command(folder)
    port = free_port(folder / "port")
    # MongoDB 8's allocator crashes on Linux 6.19 to 7.0 unless glibc keeps restartable sequences to itself.
    env = {"GLIBC_TUNABLES": os.environ.get("GLIBC_TUNABLES", "glibc.pthread.rseq=1")}
    write_login(data, MONGO_READER, f'db = connect("mongodb://{READER}:{known.reader}@{LOOPBACK}:{port}/podmate");\n')
    child = Child(
        "mongo",
        [*command, "--auth", f"--port={port}", f"--bind_ip={LOOPBACK}"],
        folder,
        env,
        lambda: accepts(port),
        before=lambda: _ensure_accounts(command, folder, env, known),
    )
    return child, f"mongodb://{SERVER}:{known.server}@{LOOPBACK}:{port}"


def _command(folder: Path) -> list[str]:
    # MongoDB's files open only in the release series that wrote them, or the next.
    written_by = folder / "series"
    series = tuple(map(int, written_by.read_text().split("."))) if written_by.exists() else None
    mongod = find(MONGOD, lambda version: series in (None, version))
    if series is None:
        if not (series := version_of(MONGOD, mongod)):
            raise PodmateError(f"{mongod} does not run here: put a mongod 6.0 or newer on PATH, or set PODMATE_MONGO.")
        written_by.write_text(".".join(map(str, series)))
    indexes = ["--setParameter=indexBuildMinAvailableDiskSpaceMB=0"] if series >= _MINDS_THE_DISK else []
    fixed = "--setParameter=storageEngineConcurrencyAdjustmentAlgorithm=fixedConcurrentTransactions"
    return [str(mongod), *_OPTIONS, *indexes, *([fixed] if series >= _TUNES_ITSELF else [])]


def _ensure_accounts(command: list[str], folder: Path, env: dict[str, str], known: Passwords) -> None:
    """Through a socket in a private folder: on a port, whoever came first could make the first account."""
    # Beside MongoDB's own files, so that it goes if they do.
    noted = folder / "db" / "podmate-accounts"
    digest = sha256(encode(known)).hexdigest().encode()
    if noted.exists() and noted.read_bytes() == digest:
        return
    supervisor = Supervisor(folder.parent / "logs", lambda _: None)
    # A socket's path holds about 100 bytes, which the data folder's or TMPDIR may exceed.
    with tempfile.TemporaryDirectory(prefix="podmate-", dir="/tmp") as private:
        socket = Path(private) / "mongo.sock"
        try:
            supervisor.start([Child("mongo", [*command, f"--bind_ip={socket}"], folder, env, socket.exists)])
            apart(lambda: _set_accounts(socket, known, supervisor.logs))
        finally:
            supervisor.stop()
    noted.write_bytes(digest)


def _set_accounts(socket: Path, known: Passwords, logs: Path) -> None:
    from pymongo import MongoClient
    from pymongo.errors import PyMongoError

    try:
        with MongoClient[dict[str, Any]](f"mongodb://{quote(str(socket), safe='')}") as mongo:
            accounts = (mongo.admin, SERVER, known.server, "root"), (mongo.podmate, READER, known.reader, "read")
            for db, user, password, role in accounts:
                verb = "updateUser" if db.command("usersInfo", user)["users"] else "createUser"
                db.command(verb, user, pwd=password, roles=[role], mechanisms=["SCRAM-SHA-256"])
    except PyMongoError as error:
        raise PodmateError(f"MongoDB could not set up its accounts: see {logs}/mongo.log.") from error
