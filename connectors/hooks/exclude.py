"""Keeps a settings file that Podmate made out of git's sight.

It names a path on this machine. As an untracked file it would be work, and two members' copies would conflict.
"""

from pathlib import Path

from connectors.hooks import user_files


def hide(common_dir: Path, name: str) -> None:
    path, before = _read(common_dir)
    if _entry(name) not in before:
        gap = b"\n" if before and not before.endswith(b"\n") else b""
        user_files.replace(path, before + gap + _entry(name), 0o644)


def reveal(common_dir: Path, name: str) -> None:
    """The user's own line for the same file stays."""
    path, before = _read(common_dir)
    if _entry(name) in before:
        user_files.replace(path, before.replace(_entry(name), b""), 0o644)


def _read(common_dir: Path) -> tuple[Path, bytes]:
    path = common_dir / "info" / "exclude"
    return path, path.read_bytes() if path.exists() else b""


def _entry(name: str) -> bytes:
    return f"# added by podmate\n/{name}\n".encode()
