"""Copies of the product that lack one safeguard, to show that the checks can fail. The product has no such switch."""

import shutil

from tests.faults.cluster import ROOT

SAFEGUARDS = {
    "chain-check": ("schemas/log.py", ' or fields.get("prev") != cursor.head', ""),
    "in-sync-replicas": (
        "schemas/topics.py",
        '"min.insync.replicas": ("2",), "unclean.leader.election.enable": ("false",)',
        "",
    ),
    "majority": ("podmate/server/backend.py", '"w": "majority"', '"w": 1'),
}
"""The file, the text in it, and what takes its place."""


def without(safeguard, folder):
    for package in ("schemas", "connectors", "streams", "projections", "podmate"):
        shutil.copytree(ROOT / package, folder / package)
    name, text, instead = SAFEGUARDS[safeguard]
    source = (folder / name).read_text()
    assert source.count(text) == 1, f"{name} has changed: update SAFEGUARDS"
    (folder / name).write_text(source.replace(text, instead))
    return folder
