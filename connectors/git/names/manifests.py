"""What a new migration or a changed list of requirements adds, of which a repository can hold only one."""

from contextlib import suppress

from msgspec.structs import replace

from connectors.git.manifests.migrations import migration
from connectors.git.manifests.paths import is_migration, lists_requirements, project_of
from connectors.git.manifests.requirements import Listed, Requirement, listed_in
from connectors.git.manifests.versions import prefixes
from connectors.git.names.keys import NameKeys, label
from connectors.git.names.trees import Tree
from connectors.git.plumbing.raw_diff import Entry
from schemas.domain.names import Added, Bounds

MAX_GROUPS = 50


def added_by(entry: Entry, before: Tree, after: Tree, keys: NameKeys) -> list[Added]:
    """Raises `ValueError` if the file does not parse."""
    old, new = entry
    if new is None or (data := after.store.text(new)) is None:
        return []
    if lists_requirements(new.path):
        earlier = _listed(before, old.path).requirements if old else []
        return _requirements(new.path, listed_in(new.path, data), earlier, after, keys)
    folder, _, name = new.path.rpartition("/")
    # A folder of migrations may move as a whole.
    if not is_migration(new.path) or (old and old.path.rpartition("/")[2] == name):
        return []
    if (found := migration(new.path, data, before.listing(folder))) is None:
        return []
    own, *follows = (keys("migration", folder, one) for one in (found.id, *found.after[:MAX_GROUPS]))
    added = Added("", label(folder or "."), found.line, "migration", own, "".join(follows))
    return [replace(added, key=keys("history", folder, one), same=one.partition(" ")[0]) for one in found.places]


def _requirements(path: str, listed: Listed, earlier: list[Requirement], tree: Tree, keys: NameKeys) -> list[Added]:
    known = {one._replace(line=0, group=one.group.partition(" ")[2]) for one in earlier}
    fresh = [one for one in listed.requirements if one._replace(line=0, group=one.group.partition(" ")[2]) not in known]
    if not (fresh := [one for one in fresh if any(one.range)]):
        return []
    project = project_of(path)
    folders = (project, f"{project}/requirements".removeprefix("/"))
    paths = (f"{folder}/{name}".removeprefix("/") for folder in folders for name in tree.listing(folder))
    lists = {one: _listed(tree, one) for one in paths if lists_requirements(one) and project_of(one) == project}
    together = [path]
    for file in together:
        together += [other for other in lists.get(file, listed).includes if other in lists and other not in together]
    found = []
    for one in fresh:
        same = (other for some in lists.values() for other in some.requirements if other[:2] == one[:2])
        # Lists that contradict it already are for other installations.
        apart = sorted({other.group for other in same if other.range.excludes(one.range)})
        bounds = Bounds(
            floor="".join(keys("version", one.name, bits) for bits in prefixes(one.range.floor, "1")),
            ceiling="".join(keys("version", one.name, bits) for bits in prefixes(one.range.ceiling, "0")),
            group=keys("group", one.group),
            is_core=one.is_core,
            beside="".join(keys("group", other) for other in together[1:MAX_GROUPS] if not tree.store.hides(other)),
            apart="".join(keys("group", other) for other in apart[:MAX_GROUPS]),
            marker=one.marker and keys("marker", one.marker),
        )
        key = keys("requirement", project, one.registry, one.name)
        found.append(Added(key, label(one.name), one.line, "requirement", bounds=bounds))
    return found


def _listed(tree: Tree, path: str) -> Listed:
    with suppress(ValueError):
        return listed_in(path, tree.text(path) or b"")
    return Listed([], [])
